"""Results go to stdout in the format that was asked for. Everything else goes to stderr."""

import json
import logging
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cache
from time import monotonic
from typing import TYPE_CHECKING, Any

from livefuse.report.sheets import Sheet, printable

if TYPE_CHECKING:
    import polars as pl
    from rich.console import Console


_QUIET_SECONDS = 10


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def say(*messages: str) -> None:
    for message in messages:
        print(printable(message), file=sys.stderr)


def emit(
    form: Format,
    rows: Sequence[Mapping[str, Any]],
    columns: Sequence[str] = (),
    *,
    document: Any = None,
    text: str | None = None,
) -> None:
    """Print rows. `document` is printed in their place as JSON, and `text` as a table."""
    if form is Format.JSON:
        print(json.dumps(_without_nan(rows if document is None else document), indent=2, default=str))
    elif form is Format.CSV:
        from livefuse.io.tables import records_to_csv

        sys.stdout.write(records_to_csv(rows, columns))
    else:
        print(text or Sheet("", list(rows[0]) if rows else columns, [list(row.values()) for row in rows]).to_text())


def emit_frame(form: Format, frame: "pl.DataFrame") -> None:
    """Print rows of which there may be millions."""
    from livefuse.io.tables import to_csv

    if form is Format.TABLE:
        print(Sheet("", frame.columns, frame.rows()).to_text())
    else:
        sys.stdout.write(to_csv(frame) if form is Format.CSV else frame.write_json() + "\n")


def show_progress(results: Iterable[Any], label: str, total: int) -> Iterator[Any]:
    """A bar on a terminal. Elsewhere, a line now and then once the work has proved long."""
    if sys.stderr.isatty():
        from rich.progress import track

        yield from track(results, label, total, console=_console(), transient=True)
        return
    said = monotonic()
    for done, result in enumerate(results, 1):
        if monotonic() - said > _QUIET_SECONDS:
            said = monotonic()
            say(f"{label}: {done:,} of {total:,}")
        yield result


@cache
def _console() -> "Console":
    """One for all bars, so that they nest."""
    from rich.console import Console

    return Console(stderr=True)


def _without_nan(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_nan(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(own) for own in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
