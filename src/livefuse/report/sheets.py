"""Tables of results, as text, CSV or LaTeX."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias


class Percent(NamedTuple):
    """A rate: a fraction in CSV, and a percentage wherever people read it."""

    value: float
    interval: tuple[float, float] | None = None


Cell: TypeAlias = str | int | float | Percent | None

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "\N{PRIME}": "$'$",
    "<": "$<$",
    ">": "$>$",
}


@dataclass(frozen=True)
class Sheet:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""

    @property
    def numeric(self) -> list[bool]:
        """Which columns are set flush right."""
        return [
            any(not isinstance(row[place], str | None) for row in self.rows[:200]) for place in range(len(self.columns))
        ]

    def to_text(self) -> str:
        lines = [[printable(show(cell)) for cell in row] for row in (self.columns, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        layout = "  ".join(
            f"{{:{'>' if right else '<'}{width}}}" for right, width in zip(self.numeric, widths, strict=True)
        )
        return "\n".join(filter(None, [self.title, *(layout.format(*line).rstrip() for line in lines), self.caption]))

    def to_latex(self) -> str:
        header, *rows = (" & ".join(_latex(show(cell)) for cell in row) + r" \\" for row in (self.columns, *self.rows))
        alignment = "".join("r" if right else "l" for right in self.numeric)
        return "\n".join(
            [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""]
        )

    def records(self) -> list[dict[str, Any]]:
        """The rows as plain values. A rate's interval goes into two more columns."""
        records: list[dict[str, Any]] = [{} for _ in self.rows]
        for record, row in zip(records, self.rows, strict=True):
            for column, cell in zip(self.columns, row, strict=True):
                record[column] = cell.value if isinstance(cell, Percent) else cell
                if isinstance(cell, Percent) and cell.interval:
                    record[f"{column} low"], record[f"{column} high"] = cell.interval
        return records


def show(cell: Cell) -> str:
    if isinstance(cell, Percent):
        return "" if math.isnan(cell.value) else f"{_digits(100 * cell.value)} %"
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:.3f}" if abs(cell) < 10 else f"{cell:.1f}"
    return "" if cell is None else f"{cell:,}" if type(cell) is int else str(cell)


def show_interval(cell: Cell) -> str:
    if not isinstance(cell, Percent) or not cell.interval or math.isnan(cell.value):
        return ""
    return f"{_digits(100 * cell.interval[0])} to {_digits(100 * cell.interval[1])} %"


def printable(text: str) -> str:
    """Without the characters by which a file's name could steer a terminal."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else "?" for letter in text)


def _digits(percentage: float) -> str:
    return f"{percentage:.4f}" if 0 < percentage < 0.005 else f"{percentage:.2f}"  # a rare error never shows as none


def _latex(text: str) -> str:
    return re.sub(r"[\\~^&%$#_{}<>\N{PRIME}]", lambda found: _LATEX.get(found[0], "\\" + found[0]), text)
