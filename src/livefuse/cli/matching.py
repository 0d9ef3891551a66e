"""Commands that match samples without a site."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from livefuse.cli.options import Dpi, FaceOptions, Fmr, FormatOption, ModelOut, Scheduler, Trait, given
from livefuse.cli.output import Format, emit, emit_frame, say
from livefuse.errors import InputError
from livefuse.parallel import cluster


def match(
    reference: Annotated[
        Path, Argument(metavar="A|DIR", help="A sample or a record; or a folder, for every pair below it.")
    ],
    face: FaceOptions,
    probe: Annotated[Path | None, Argument(metavar="[B]")] = None,
    trait: Trait = "finger",
    dpi: Dpi = None,
    fmr: Fmr = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE.png", help="Draw both prints with their paired minutiae.")
    ] = None,
    scheduler: Scheduler = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Compare samples. A score is about -10 log10 of the false match rate; 30 and above is accepted."""
    from livefuse.finger import threshold_at
    from livefuse.matching import match as match_two

    threshold = threshold_at(**given(fmr=fmr))
    if plot and (probe is None or trait != "finger"):
        raise InputError("--plot draws two fingerprints")
    if probe is None:
        with cluster(scheduler):
            _match_folder(reference, trait, dpi, face, threshold, form)
        return
    score = match_two(reference, probe, trait=trait, dpi=dpi, **vars(face))
    emit(
        form,
        [
            {
                "reference": str(reference),
                "probe": str(probe),
                "score": score,
                "decision": "accept" if score >= threshold else "reject",
            }
        ],
    )
    if plot:
        from livefuse.report.pictures import match_picture

        match_picture(reference, probe, dpi).save(plot)
    raise Exit(0 if score >= threshold else 1)


def extract(
    picture: Annotated[Path, Argument(metavar="PICTURE")],
    output: ModelOut,
    dpi: Dpi = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Write a print's minutiae as ISO/IEC 19794-2:2005, or as .xyt, and show its quality."""
    from livefuse import finger

    template = finger.extract(picture, dpi=dpi)
    finger.save_record(template, output)
    emit(form, [{"file": str(picture), "minutiae": len(template.minutiae.position), "quality": template.quality}])


def _match_folder(
    folder: Path, trait: str, dpi: float | None, face: FaceOptions, threshold: float, form: Format
) -> None:
    import numpy as np
    import polars as pl

    from livefuse.finger.exchange import RECORD_SUFFIXES
    from livefuse.io.images import SUFFIXES, find_images
    from livefuse.io.video import find_samples
    from livefuse.matching import match_all
    from livefuse.traits import open_trait

    reader = open_trait(trait, dpi=dpi, **vars(face))
    samples = find_samples(folder) if trait == "face" else find_images(folder, SUFFIXES | RECORD_SUFFIXES)
    if len(samples) < 2:
        raise InputError(f"{folder}: give two samples, or a folder that holds at least two")
    scores, failures = match_all(samples, reader)
    names, (first, second) = pl.Series([str(sample) for sample in samples]), np.triu_indices(len(samples), 1)
    decisions = pl.Series(["reject", "accept"]).gather((scores >= threshold).astype(int))
    emit_frame(
        form,
        pl.DataFrame(
            {"reference": names.gather(first), "probe": names.gather(second), "score": scores, "decision": decisions}
        ),
    )
    say(
        *failures,
        *[f"{len(failures):,} of {len(samples):,} samples were unusable; their pairs have no score."] * bool(failures),
    )
