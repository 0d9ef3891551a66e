"""Score files without column names: plain lists, Bob's 2, 4 and 5 columns, and square matrices."""

import re

import numpy as np
import polars as pl

from livefuse.errors import InputError
from livefuse.io.tables import LINE, SEPARATORS, Table, first_lines, parse_rows, split_line

_BOB = {
    1: ["match"],
    2: ["truth", "match"],
    4: ["person", "presenter", "sample", "match"],
    5: ["person", "model", "presenter", "sample", "match"],
}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)(e[+-]?\d+)?|[+-]?(nan|inf)", re.IGNORECASE)


def parse_bare(content: bytes, name: str) -> Table:
    lines = [line.strip(" ") for line in first_lines(content, name)]
    for skip, line in enumerate(lines):
        cells = line.split()
        if not cells or line.startswith("#"):
            continue
        separator = max(SEPARATORS, key=line.count)
        width = len(split_line(line, separator))
        if width > 2 and (matrix := _matrix(content, name, separator, skip, split_line(line, separator))):
            return matrix
        if _NUMBER.fullmatch(cells[-1]) and (len(cells) != 2 or cells[0] in ("1", "+1", "-1", "0")):
            spaced = (
                re.sub(rb"(?m)^ | $", b"", re.sub(rb"[ \t\r]+", b" ", content))
                if re.search(rb"[\t\r]|  | \n|^ |\n ", content)
                else content
            )
            if (
                all(_NUMBER.fullmatch(cell) for cell in cells)
                and len(cells) > 2
                and (matrix := _matrix(spaced, name, " ", skip, cells))
            ):
                return matrix
            if len(cells) in _BOB and len({len(later.split()) for later in lines[skip : skip + 3] if later}) == 1:
                return _bob(parse_rows(spaced, name, _BOB[len(cells)], " ", skip=skip))
    raise InputError(
        f"{name}: not a score table. Expected a header such as attempt,source,match,liveness,truth or score,truth; "
        "for other column names, give --column match=NAME --column truth=NAME"
    )


def _bob(table: Table) -> Table:
    table = Table(table.name, table.frame.filter(~pl.col(table.columns[0]).str.starts_with("#")))
    table.text("match", required=True)
    if "truth" in table:
        return Table(table.name, table.frame.with_columns(pl.col("truth").str.strip_prefix("+")))
    if "presenter" not in table:
        return table
    # Bob marks a spoof by a presenter such as "attack" or "attack/print".
    presenter = pl.col("presenter").str.to_lowercase()
    spoof = presenter.str.contains(r"^(attack|spoof)")
    species = pl.when(spoof).then(presenter.str.extract(r"/(.+)").fill_null("unnamed"))
    return Table(table.name, table.frame.with_columns(species=species, presenter=pl.when(~spoof).then("presenter")))


def _matrix(content: bytes, name: str, separator: str, skip: int, first: list[str]) -> Table | None:
    """Rows are claimed people and columns presenters. With ids, equal ids are genuine; without, the diagonal is."""
    try:
        cells = parse_rows(content, name, [str(column) for column in range(len(first))], separator, skip=skip)
    except InputError:
        return None
    if len(cells) != len(first):
        return None
    claimed = presenters = np.arange(len(first)).astype(str)
    if not _NUMBER.fullmatch(first[0].strip()):
        cells = Table(name, cells.frame[1:])
        claimed, presenters = cells.text("0").to_numpy().astype(str), np.array([cell.strip() for cell in first[1:]])
        if set(claimed) != set(presenters):
            return None
        cells = Table(name, cells.frame.drop("0"))
    scores = np.column_stack([cells.numbers(column) for column in cells.columns])
    row, column = np.indices(scores.shape).reshape(2, -1)
    people = {"person": pl.Series(claimed).gather(row), "presenter": pl.Series(presenters).gather(column)}
    return Table(name, pl.DataFrame({**people, "match": scores.ravel(), LINE: cells.frame[LINE].gather(row)}))
