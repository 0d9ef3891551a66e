"""Options that several commands share."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from livefuse.cli.output import Format, emit, say
from livefuse.errors import InputError

if TYPE_CHECKING:
    from livefuse.datasets.scores import ScoreTable
    from livefuse.report.page import Report
    from livefuse.site.site import Site


def parse_rate(text: str) -> float:
    return float(text.rstrip("% ")) / 100 if text.endswith("%") else float(text)


FormatOption = Annotated[Format, Option("--format", case_sensitive=False, help="How to print the results.")]
Dpi = Annotated[float | None, Option(metavar="N", help="The sensor's resolution.")]
Trait = Annotated[str, Option(metavar="finger|face", help="What the samples show.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Fmr = Annotated[
    float | None, Option(parser=parse_rate, metavar="RATE", help="The false match rate to keep to: 0.001 or 0.1%.")
]
Iapar = Annotated[
    float | None,
    Option(parser=parse_rate, metavar="RATE", help="The share of spoof attacks that may get in: 0.05 or 5%."),
]
ModelOut = Annotated[Path, Option("--output", "-o", metavar="FILE", help="Where to write the result.")]
DescriptorOptions = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Fix one of the descriptor's options, as in size=7.")
]


def pairs(arguments: Sequence[str] | None, shape: str) -> dict[str, str]:
    """From arguments such as `right-index=a.png`."""
    found: dict[str, str] = {}
    for argument in arguments or ():
        name, _, value = argument.partition("=")
        if not (name and value):
            raise InputError(f"expected {shape}, not {argument!r}")
        if name in found:
            raise InputError(f"{name} is given twice")
        found[name] = value
    return found


def typed_pairs(arguments: Sequence[str] | None) -> dict[str, Any]:
    """The same, with numbers, lists, true and false read as JSON has them."""
    found = pairs(arguments, "NAME=VALUE")
    try:
        return {
            name: json.loads(value) if value[0] in "[.0123456789" or value in ("true", "false") else value
            for name, value in found.items()
        }
    except ValueError as error:
        raise InputError(f"a value in {' '.join(arguments or ())} is not a number or a list") from error


def given(**options: Any) -> dict[str, Any]:
    """The options that the user did not leave out."""
    return {name: value for name, value in options.items() if value is not None}


@dataclass(frozen=True)
class FaceOptions:
    face_engine: Annotated[str | None, Option(metavar="opencv|dlib", help="Or set LIVEFUSE_FACE_ENGINE.")] = None
    face_models: Annotated[
        Path | None, Option(metavar="DIR", help="The folder of its weights; or set LIVEFUSE_FACE_MODELS.")
    ] = None


@dataclass(frozen=True)
class RuleOptions:
    normalisation: Annotated[str | None, Option(metavar="min-max|z-score|tanh|llr", help="For every rule but llr.")] = (
        None
    )
    phi: Annotated[str | None, Option(metavar="0.2|3sigma|auto", help="The median filters' radius.")] = None
    sigma: Annotated[str | None, Option(metavar="pooled|radial", help="Sigma, in two dimensions.")] = None
    median: Annotated[str | None, Option(metavar="geometric|coordinate", help="The 1-median filter's centre.")] = None
    line: Annotated[str | None, Option(metavar="logistic|svm", help="How its line is learnt.")] = None
    liveness_threshold: Annotated[float | None, Option(metavar="X", help="For the rule reject.")] = None


@dataclass(frozen=True)
class TableOptions:
    column: Annotated[
        list[str] | None, Option(metavar="OURS=THEIRS", help="A column's name in the file, as in match=Similarity.")
    ] = None
    lower_is_better: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Flip distances: match, liveness, or face.match.")
    ] = None
    failure_code: Annotated[
        list[float] | None, Option(metavar="N", help="A score that stands for a failure, such as -1.")
    ] = None
    liveness: Annotated[Path | None, Option(metavar="FILE", help="Join the liveness scores in this file.")] = None
    key: Annotated[str | None, Option(metavar="COLUMN", help="The column to join on.")] = None
    impostors: Annotated[
        Path | None, Option(metavar="FILE", help="A list of impostor scores; TABLE is then the genuine ones.")
    ] = None
    spoofs: Annotated[Path | None, Option(metavar="FILE", help="A list of spoof scores, likewise.")] = None

    def read(self, table: Path, *, alone: bool = False) -> "ScoreTable":
        """`alone` leaves out the other files, which go with another table."""
        from livefuse.datasets.scores import read_scores

        files: dict[str, Any] = (
            {}
            if alone
            else {"impostors": self.impostors, "spoofs": self.spoofs, "liveness": self.liveness, "key": self.key}
        )
        columns = pairs(self.column, "OURS=THEIRS")
        return read_scores(
            table,
            columns=columns,
            lower_is_better=self.lower_is_better or (),
            failure_codes=self.failure_code or (),
            **files,
        )


@dataclass(frozen=True)
class ReportOptions:
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Write a self-contained page.")] = None
    export: Annotated[
        Path | None, Option(metavar="DIR", help="Write its tables as CSV and LaTeX, and its figures as SVG and PDF.")
    ] = None
    form: FormatOption = Format.TABLE

    def deliver(self, report: "Report", rows: Sequence[Mapping[str, Any]], document: Any) -> None:
        emit(self.form, rows, document=document, text=report.to_text())
        say(*report.notes)
        if self.report:
            report.save(self.report)
            say(f"Wrote {self.report}")
        if self.export:
            report.export(self.export)


@dataclass(frozen=True)
class SiteOptions:
    site: Annotated[str, Argument(metavar="SITE", help="The site's folder, or a PostgreSQL URL.")]
    key_file: Annotated[
        Path | None, Option(metavar="FILE", help="The template key, if not in the folder; or set LIVEFUSE_KEY_FILE.")
    ] = None

    def open(self, face: FaceOptions | None = None) -> "Site":
        from livefuse.site.site import Site

        return Site(self.site, key_file=self.key_file, **vars(face or FaceOptions()))
