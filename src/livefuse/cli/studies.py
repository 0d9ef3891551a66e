"""Commands that repeat the papers' experiments."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from livefuse.cli.commands import command, group
from livefuse.cli.options import Dpi, FaceOptions, ReportOptions, Scheduler, TableOptions, Trait
from livefuse.errors import InputError, check_choice
from livefuse.parallel import cluster

if TYPE_CHECKING:
    from livefuse.report.page import Report
    from livefuse.studies.feature_cache import FeatureCache
    from livefuse.studies.liveness import Run

app = group("Repeat the two papers' experiments on your own data.")


@dataclass(frozen=True)
class Sensors:
    data: Annotated[
        list[Path], Argument(metavar="DATA...", help="Folders of sensors, with their training and test splits.")
    ]
    protocol: Annotated[str, Option(metavar="given|both|people|species|sensors", help="What to train and test on.")] = (
        "given"
    )
    cache: Annotated[Path, Option(metavar="DIR", help="Where features are kept, so that a study resumes.")] = Path(
        ".livefuse-cache"
    )
    dpi: Dpi = None
    scheduler: Scheduler = None

    def plan(self, trait: str) -> tuple[list["Run"], "FeatureCache"]:
        from livefuse.studies.feature_cache import FeatureCache
        from livefuse.studies.liveness import find_sensors, plan_runs

        return plan_runs(find_sensors(self.data, trait), self.protocol), FeatureCache(self.cache)


@command(app)
def liveness(
    sensors: Sensors,
    face: FaceOptions,
    out: ReportOptions,
    trait: Trait = "finger",
    method: Annotated[list[str] | None, Option(metavar="NAME", help="Only these methods.")] = None,
) -> None:
    """Liveness methods by sensors (Ghiani et al., Tables 1 and 2)."""
    from livefuse.liveness.methods import METHODS
    from livefuse.studies.liveness import compare_methods
    from livefuse.studies.liveness_report import methods_report
    from livefuse.traits import open_trait

    reader = open_trait(trait, dpi=sensors.dpi, **vars(face))
    with cluster(sensors.scheduler):
        _deliver(
            out, methods_report(*compare_methods(*sensors.plan(trait), reader, _listed(method) or list(METHODS[trait])))
        )


@command(app)
def bsif(
    sensors: Sensors,
    out: ReportOptions,
    size: Annotated[list[int] | None, Option(metavar="N", help="Only these windows.")] = None,
    bits: Annotated[list[int] | None, Option(metavar="N", help="Only these lengths.")] = None,
    filters: Annotated[
        list[str] | None,
        Option(metavar="photographs|fingerprints", help="What the filters are learnt from; give both to compare."),
    ] = None,
) -> None:
    """BSIF by window and bits (Ghiani et al., Figures 5 and 6)."""
    from livefuse.studies.bsif_grid import bsif_grid
    from livefuse.studies.liveness_report import grid_report
    from livefuse.traits import open_trait

    plan, reader = sensors.plan("finger"), open_trait("finger", dpi=sensors.dpi)
    with cluster(sensors.scheduler):
        _deliver(
            out,
            grid_report(
                {
                    origin: bsif_grid(*plan, reader, size or (), bits or (), origin)
                    for origin in _listed(filters) or ["photographs"]
                }
            ),
        )


@command(app, "partial-spoofing")
def partial_spoofing(
    layout: TableOptions,
    face: FaceOptions,
    out: ReportOptions,
    table: Annotated[
        Path | None, Argument(metavar="[TABLE]", help="Scores, with a source for each finger or face.")
    ] = None,
    fingers: Annotated[
        list[Path] | None, Option(metavar="DATA", help="Prints whose names tell their finger. Repeat it to pool sets.")
    ] = None,
    faces: Annotated[list[Path] | None, Option(metavar="DATA", help="Faces, likewise.")] = None,
    finger_count: Annotated[int, Option(min=1, max=10, metavar="N", help="How many sources to make of --fingers.")] = 4,
    trait: Annotated[
        str | None, Option(metavar="finger|face", help="What TABLE's scores are of, if it does not say.")
    ] = None,
    method: Annotated[str, Option(metavar="NAME", help="The fingers' liveness method.")] = "auto",
    matcher: Annotated[
        str, Option(metavar="livefuse|nbis", help="The fingers' matcher; the paper used NBIS.")
    ] = "livefuse",
    rule: Annotated[list[str] | None, Option(metavar="NAME", help="Only these rules.")] = None,
    attempts: Annotated[int, Option(metavar="N", help="For each m.")] = 10_000,
    liveness_accuracy: Annotated[
        float | None, Option(metavar="SHARE", help="Add noise until liveness is only this accurate, as in 0.85.")
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N")] = 0,
    dpi: Dpi = None,
    scheduler: Scheduler = None,
) -> None:
    """Every rule against m spoofs of n samples (Wild et al., Tables 2 and 3, Figures 5 to 8)."""
    from livefuse.datasets.captures import read_captures
    from livefuse.fusion import RULES
    from livefuse.studies import populations
    from livefuse.studies.partial_spoofing import partial_spoofing as run
    from livefuse.studies.partial_spoofing_report import study_report
    from livefuse.traits import MATCHERS, open_trait

    if not (table or fingers or faces):
        raise InputError("give a score table, --fingers or --faces")
    with cluster(scheduler):
        sources = populations.from_table(layout.read(table), trait) if table else {}
        if fingers:
            reader = MATCHERS[check_choice("matcher", matcher, MATCHERS)](dpi)
            prints = populations.from_captures([read_captures(own) for own in fingers], reader, method)
            sources = {f"finger {number + 1}": prints for number in range(finger_count)} | sources
        if faces:
            sets = [read_captures(own, "face") for own in faces]
            sources["face"] = populations.from_captures(sets, open_trait("face", **vars(face)), "auto")
        study = run(
            sources,
            rules=_listed(rule) or list(RULES),
            attempts=attempts,
            liveness_accuracy=liveness_accuracy,
            seed=seed,
        )
    _deliver(out, study_report(study))


def _listed(values: list[str] | None) -> list[str]:
    """Repeated, or separated by commas."""
    return [value.strip() for own in values or () for value in own.split(",")]


def _deliver(out: ReportOptions, report: "Report") -> None:
    tables = {sheet.title: sheet.records() for sheet in report.sheets}
    out.deliver(
        report, report.sheets[0].records(), {"conclusion": report.conclusion, "tables": tables, "notes": report.notes}
    )
