"""Commands on detectors and descriptors."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from livefuse.cli.commands import command, group
from livefuse.cli.options import (
    DescriptorOptions,
    Dpi,
    FaceOptions,
    FormatOption,
    ModelOut,
    ReportOptions,
    Scheduler,
    Trait,
    typed_pairs,
)
from livefuse.cli.output import Format, emit, say
from livefuse.errors import InputError
from livefuse.parallel import cluster
from livefuse.report.sheets import Percent

if TYPE_CHECKING:
    from livefuse.liveness.detector import Detector, Verdict

app = group("Train and use detectors that tell live samples from spoofs.")
Data = Annotated[
    Path, Argument(metavar="DATA", help="A folder with live and spoof subfolders, a known layout, or a CSV manifest.")
]
ModelIn = Annotated[Path, Argument(metavar="MODEL")]
Paths = Annotated[list[Path], Argument(metavar="PATH...", help="Samples, or folders of them.")]
Method = Annotated[str, Option(metavar="NAME", help="See livefuse liveness methods.")]
Filters = Annotated[Path | None, Option(metavar="FILE", help="For bsif: a .mat bank, or a file from livefuse filters.")]


@command(app)
def train(
    data: Data,
    output: ModelOut,
    face: FaceOptions,
    trait: Trait = "finger",
    method: Method = "auto",
    dpi: Dpi = None,
    sensor: Annotated[
        str | None, Option(metavar="NAME", help="What to call the sensor; by default, the folder's name.")
    ] = None,
    options: DescriptorOptions = None,
    filters: Filters = None,
    scheduler: Scheduler = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Learn a detector for one sensor."""
    from livefuse.liveness.detector import Detector

    with cluster(scheduler):
        detector = Detector.train(
            data, trait=trait, method=method, dpi=dpi, sensor=sensor, options=_setting(options, filters), **vars(face)
        )
    detector.save(output)
    _describe(detector, form)


@command(app)
def info(model: ModelIn, form: FormatOption = Format.TABLE) -> None:
    """Show what a detector was trained on."""
    from livefuse.liveness.detector import Detector

    _describe(Detector.load(model), form)


@command(app)
def score(
    model: ModelIn,
    paths: Paths,
    face: FaceOptions,
    dpi: Dpi = None,
    explain: Annotated[
        Path | None, Option(metavar="DIR|FILE.png", help="Draw where on each print the evidence lies.")
    ] = None,
    scheduler: Scheduler = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Say of each sample whether it is live, a spoof or unusable."""
    from livefuse.liveness.detector import Detector

    detector = Detector.load(model, dpi=dpi, **vars(face))
    if explain and detector.summary.trait != "finger":
        raise InputError("--explain draws on fingerprints only")
    with cluster(scheduler):
        verdicts = detector.score_all(_samples(paths, detector.summary.trait))
    emit(form, [vars(verdict) for verdict in verdicts])
    if unusable := sum(verdict.liveness is None for verdict in verdicts):
        say(f"{unusable:,} of {len(verdicts):,} samples were unusable.")
    if explain:
        _explain(detector, [verdict for verdict in verdicts if verdict.liveness is not None], explain)


@command(app)
def evaluate(
    model: ModelIn, data: Data, face: FaceOptions, out: ReportOptions, dpi: Dpi = None, scheduler: Scheduler = None
) -> None:
    """Measure a detector on other captures."""
    from livefuse.liveness.detector import Detector
    from livefuse.report.evaluations import evaluation_report

    with cluster(scheduler):
        evaluation = Detector.load(model, dpi=dpi, **vars(face)).evaluate(data)
    out.deliver(
        evaluation_report(f"{model.name} on {data.resolve().name}", evaluation),
        [own.row() for own in evaluation.figures],
        evaluation.to_dict(),
    )


@command(app)
def methods(form: FormatOption = Format.TABLE) -> None:
    """List the methods."""
    from livefuse.liveness.methods import METHODS

    rows = [
        {"trait": trait, "method": name, "options": " ".join(own.options), "summary": own.summary}
        for trait, table in METHODS.items()
        for name, own in table.items()
    ]
    emit(form, rows)


def features(
    paths: Paths,
    face: FaceOptions,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="A .csv or .parquet file; by default, print them.")
    ] = None,
    trait: Trait = "finger",
    method: Method = "bsif",
    dpi: Dpi = None,
    options: DescriptorOptions = None,
    filters: Filters = None,
    scheduler: Scheduler = None,
    form: FormatOption = Format.CSV,
) -> None:
    """Export a method's feature vector for each sample."""
    from livefuse.cli.output import emit_frame
    from livefuse.io.tables import write_frame
    from livefuse.liveness.export import feature_frame
    from livefuse.traits import open_trait

    with cluster(scheduler):
        frame, failures = feature_frame(
            _samples(paths, trait), open_trait(trait, dpi=dpi, **vars(face)), method, _setting(options, filters)
        )
    write_frame(output, frame) if output else emit_frame(form, frame)
    say(*failures, *[f"{len(failures):,} samples gave no features."] * bool(failures))


def filters(
    pictures: Paths,
    output: ModelOut,
    seed: Annotated[int, Option(min=0, metavar="N")] = 0,
    size: Annotated[
        int | None, Option(metavar="N", help="Only this window; by default all 60 banks are learnt.")
    ] = None,
    bits: Annotated[int | None, Option(metavar="N", help="Only this many bits.")] = None,
) -> None:
    """Learn BSIF filter banks from your own pictures."""
    from livefuse.descriptors.filter_banks import learn_banks, shapes_with
    from livefuse.io.files import write_file
    from livefuse.io.images import read_image

    shapes = shapes_with([size] if size else [], [bits] if bits else [])
    write_file(
        output,
        learn_banks([read_image(path).pixels for path in _samples(pictures, "finger")], shapes, seed=seed).to_bytes(),
    )
    say(f"Wrote {len(shapes)} banks to {output}.")


def livdet(
    dataset: Annotated[int, Argument(metavar="DATASET-NUMBER")],
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="IMAGES OUTPUT, or TEMPLATES PROBES LIVENESS-OUTPUT INTEGRATED-OUTPUT."),
    ],
    models: Annotated[
        Path,
        Option(
            envvar="LIVEFUSE_LIVDET_MODELS",
            metavar="DIR|MODEL",
            help="A detector, or a folder with 1.safetensors and so on.",
        ),
    ] = Path(),
) -> None:
    """Run as an entry to the LivDet competition."""
    from livefuse.liveness.contest import run_contract
    from livefuse.liveness.detector import Detector

    run_contract(Detector.load(models / f"{dataset}.safetensors" if models.is_dir() else models), files)


def _samples(paths: list[Path], trait: str) -> list[Path]:
    from livefuse.io.images import find_images
    from livefuse.io.video import find_samples

    if not any(path.exists() for path in paths):  # one among several is reported in its row
        raise InputError(f"{paths[0]}: no such file or folder")
    return [sample for path in paths for sample in (find_samples(path) if trait == "face" else find_images(path))]


def _setting(options: list[str] | None, filters: Path | None) -> dict[str, Any]:
    setting = typed_pairs(options)
    if filters is None:
        return setting
    from livefuse.descriptors.filter_banks import parse_bank
    from livefuse.io.files import read_file

    return {
        "filters": parse_bank(
            read_file(filters, limit=64 << 20), str(filters), setting.get("size", 5), setting.get("bits", 12)
        )
    }


def _describe(detector: "Detector", form: Format) -> None:
    summary = detector.summary
    ace = Percent(summary.cross_validated_ace) if form is Format.TABLE else summary.cross_validated_ace
    row = {key: vars(summary)[key] for key in ("trait", "method", "sensor", "dpi", "live")}
    emit(
        form,
        [row | {"spoofs": sum(summary.spoofs.values()), "cross_validated_ace": ace, "grouped_by": summary.grouped_by}],
        document=vars(summary),
    )
    say(*summary.notes)


def _explain(detector: "Detector", verdicts: list["Verdict"], target: Path) -> None:
    from livefuse.finger import read_fingerprint
    from livefuse.liveness.explanation import evidence_map
    from livefuse.report.pictures import evidence_picture

    if (is_file := target.suffix.lower() in (".png", ".svg", ".pdf")) and len(verdicts) > 1:
        raise InputError(f"{target}: for several samples, give --explain a folder")
    for number, verdict in enumerate(verdicts, 1):
        fingerprint, name = read_fingerprint(verdict.file, vars(detector.reader)["dpi"]), Path(verdict.file)
        title = f"{name.name}: {verdict.verdict}, liveness {verdict.liveness:.3f}"
        picture = evidence_picture(fingerprint.image.pixels, evidence_map(detector, fingerprint), title)
        picture.save(target if is_file else target / f"{number}-{name.stem}-evidence.png")
