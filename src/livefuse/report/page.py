"""One self-contained HTML page, or the same tables and figures as files."""

import base64
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from livefuse.io.files import PathLike, write_file
from livefuse.report.sheets import Sheet, show, show_interval

COLOURS = ("#1f6fb2", "#d1495b", "#e08e0b", "#2a9d6f", "#7b52ab", "#5c6b73", "#a0522d", "#17a2b8", "#c2185b", "#8a9a1b")
_STYLE: Any = {
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ed",
    "font.size": 9,
    "legend.frameon": False,
    "svg.hashsalt": "livefuse",
    "text.parse_math": False,  # a name with dollar signs stays text
}


@dataclass(frozen=True)
class Plot:
    """`draw` is given Matplotlib axes, and only when the plot is wanted."""

    title: str
    draw: Callable[[Any], None]
    size: tuple[float, float] = (5.2, 4.0)

    def render(self, kind: str) -> bytes:
        import matplotlib
        from matplotlib.figure import Figure

        with matplotlib.rc_context(_STYLE):
            figure = Figure(self.size, layout="constrained")
            self.draw(figure.subplots())
            encoded = io.BytesIO()
            figure.savefig(encoded, format=kind, dpi=150)
        return encoded.getvalue()

    def save(self, path: PathLike) -> None:
        """As SVG or PDF where the name says so, and otherwise as PNG."""
        kind = Path(path).suffix.lower()[1:]
        write_file(path, self.render(kind if kind in ("svg", "pdf") else "png"))


@dataclass(frozen=True)
class Report:
    title: str
    conclusion: str
    sheets: Sequence[Sheet]
    plots: Sequence[Plot] = ()
    notes: Sequence[str] = ()

    def to_text(self) -> str:
        return "\n\n".join([self.conclusion, *(sheet.to_text() for sheet in self.sheets)])

    def to_html(self) -> str:
        from jinja2 import Environment, PackageLoader

        environment = Environment(loader=PackageLoader(__package__, ""), autoescape=True, trim_blocks=True)
        environment.filters |= {"show": show, "interval": show_interval}
        pictures = [(plot.title, base64.b64encode(plot.render("svg")).decode()) for plot in self.plots]
        return environment.get_template("page.html").render(report=self, pictures=pictures)

    def save(self, path: PathLike) -> None:
        write_file(path, self.to_html().encode())

    def export(self, folder: PathLike) -> None:
        """Each table as CSV and LaTeX, and each figure as SVG and PDF."""
        from livefuse.io.tables import records_to_csv

        for number, sheet in enumerate(self.sheets, 1):
            name = _file_name(f"table {number} {sheet.title}")
            write_file(Path(folder, f"{name}.csv"), records_to_csv(sheet.records()).encode())
            write_file(Path(folder, f"{name}.tex"), sheet.to_latex().encode())
        for number, plot in enumerate(self.plots, 1):
            for kind in ("svg", "pdf"):
                plot.save(Path(folder, f"{_file_name(f'figure {number} {plot.title}')}.{kind}"))


def _file_name(title: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", title.lower())[:60].strip("-")
