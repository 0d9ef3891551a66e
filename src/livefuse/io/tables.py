"""Tables as people save them: CSV with any usual separator, a title above the header and empty rows; or Parquet."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
import polars as pl

from livefuse.arrays import Floats
from livefuse.errors import InputError, LimitError
from livefuse.io.files import PathLike, read_file, write_file
from livefuse.io.labels import plain_name

MAX_TABLE_BYTES = 2 << 30
MAX_ROWS = 20_000_000
MAX_COLUMNS = 10_000
LINE = "#line"

SEPARATORS = ",;\t|"
_TITLE_LINES = 30
_MISSING = ["na", "n/a", "#n/a", "nan", "-nan", "null", "none", "-"]
_FORMULA = r"^[=+\-@\t\r]"


@dataclass(frozen=True, eq=False)
class Table:
    """A file's cells under plain column names, and each row's line. Its errors name the file, line and column."""

    name: str
    frame: pl.DataFrame

    def __contains__(self, column: str) -> bool:
        return column in self.frame.columns

    def __len__(self) -> int:
        return self.frame.height

    @property
    def columns(self) -> list[str]:
        return [column for column in self.frame.columns if column != LINE]

    def renamed(self, theirs_by_ours: Mapping[str, str]) -> "Table":
        """Give our names to the user's columns. Columns that the table lacks are passed over."""
        names = {plain_name(theirs): ours for ours, theirs in theirs_by_ours.items() if plain_name(theirs) in self}
        displaced = [ours for ours in names.values() if ours in self and ours not in names]
        return replace(self, frame=self.frame.drop(displaced).rename(names))

    def text(self, column: str, *, required: bool = False) -> pl.Series:
        """A column as text. Empty cells are null, and so is the whole of a column that is not there."""
        if column not in self:
            if required:
                raise InputError(f"{self.name}: has no column {column!r}, only {', '.join(self.columns[:12])}")
            return pl.repeat(None, len(self), dtype=pl.String, eager=True).alias(column)
        cells = self.frame[column].cast(pl.String)
        if required:
            self.refuse(cells.is_null(), column, "is empty")
        return cells

    def numbers(self, column: str, words: Mapping[str, float] | None = None) -> Floats:
        """A column of numbers, or of `words` that stand for numbers. Empty cells and `NA` are NaN."""
        cells = self.frame[column] if column in self else self.text(column, required=True)
        if cells.dtype != pl.String:
            return cells.cast(pl.Float64).to_numpy()
        numbers = cells.cast(pl.Float64, strict=False)
        if numbers.null_count() > cells.null_count():
            lowered = cells.str.to_lowercase().str.replace("\N{MINUS SIGN}", "-", literal=True)
            numbers = self._with_points(lowered, column).cast(pl.Float64, strict=False)
            if words:
                numbers = numbers.fill_null(lowered.replace_strict(dict(words), default=None, return_dtype=pl.Float64))
            self.refuse(numbers.is_null() & cells.is_not_null() & ~lowered.is_in(_MISSING), column, "is not a number")
        return numbers.to_numpy()

    def labels(self, column: str, meanings: Mapping[str, str], *, required: bool = False) -> pl.Series:
        """A column of words, each replaced by its meaning."""
        cells = self.text(column, required=required)
        found = {word: meanings.get(plain_name(word)) for word in cells.drop_nulls().unique()}
        labels = cells.replace_strict(found, default=None, return_dtype=pl.String)
        choices = ", ".join(dict.fromkeys(meanings.values()))
        self.refuse(labels.is_null() & cells.is_not_null(), column, f"should be one of {choices}")
        return labels

    def refuse(self, wrong: pl.Series, column: str, cause: str) -> None:
        """Raise an error about the first row that is `wrong`, if there is one."""
        if wrong.any():
            row = self.frame.row(int(wrong.arg_true()[0]), named=True)
            value = "" if row[column] is None else f" {str(row[column])[:40]!r}"
            raise InputError(f"{self.name}, line {row[LINE]}: {column}{value} {cause}")

    def _with_points(self, cells: pl.Series, column: str) -> pl.Series:
        commas = cells.str.contains(",", literal=True)
        grouped = cells.str.contains(r"^[+-]?[1-9]\d{0,2},\d{3}$")
        if cells.str.contains(".", literal=True).any() or (grouped == commas).all():
            self.refuse(commas, column, "is ambiguous: write decimals one way, and no thousands separators")
        return cells.str.replace(",", ".", literal=True)


def read_table(path: PathLike, is_header: Callable[[Sequence[str]], bool], expected: str) -> Table:
    """Read a table whose header is the first line for whose plain names `is_header` holds."""
    table = parse_table(read_file(path, limit=MAX_TABLE_BYTES), str(path), is_header)
    if table is None:
        raise InputError(f"{path}: found no header line with {expected}")
    return table


def parse_table(content: bytes, name: str, is_header: Callable[[Sequence[str]], bool]) -> Table | None:
    """As `read_table`, but None where no line is a header."""
    if content.startswith(b"PAR1"):
        return _parse_parquet(content, name)
    content = content if b"\n" in content else content.replace(b"\r", b"\n")  # as Excel saves "CSV (Macintosh)"
    for index, line in enumerate(first_lines(content, name)):
        separator = max(SEPARATORS, key=line.count)
        names = [plain_name(cell) for cell in split_line(line, separator)]
        if is_header(names):
            return parse_rows(content, name, names, separator, skip=index + 1)
    return None


def first_lines(content: bytes, name: str) -> list[str]:
    """Enough of a file to recognise its layout by."""
    lines = io.BytesIO(content)
    head = decode(b"".join(lines.readline(1 << 20) for _ in range(_TITLE_LINES)), name)
    if not head.strip():
        raise InputError(f"{name}: is empty")
    return head.replace("\r\n", "\n").split("\n")


def decode(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: is not UTF-8 text; save it as 'CSV UTF-8'") from error


def split_line(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:100_000].replace("\r", " ")], delimiter=separator, skipinitialspace=True), [])


def parse_rows(content: bytes, name: str, names: Sequence[str], separator: str, *, skip: int = 0) -> Table:
    """The rows after the first `skip` lines, under `names`."""
    if len(names) > MAX_COLUMNS or content.count(b"\n") - skip > MAX_ROWS:
        raise LimitError(f"{name}: larger than the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns")
    # A column beyond the header catches rows with too many cells, which would otherwise shift in silence.
    schema = dict.fromkeys([*_distinct(names, name), "#beyond"], pl.String)
    header = separator.join(["-"] * len(schema)).encode() + b"\n"
    body = content.removeprefix(b"\xef\xbb\xbf").split(b"\n", skip)[skip:] or [b""]
    try:
        frame = pl.read_csv(
            header + body[0],
            separator=separator,
            infer_schema=False,
            new_columns=list(schema),
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError as error:
        decode(content, name)
        _unreadable(name, error)
    table = _tidy(frame, name, skip + 1)
    table.refuse(table.frame["#beyond"].is_not_null(), "#beyond", "is a cell past the last column of the header")
    return replace(table, frame=table.frame.drop("#beyond"))


def to_csv(frame: pl.DataFrame, *, header: bool = True) -> str:
    """CSV in which text that a spreadsheet would run as a formula starts with an apostrophe. NaN is an empty cell."""
    quiet = frame.with_columns(pl.col(pl.String).str.replace(f"({_FORMULA})", "'$1"), pl.col(pl.Float64).fill_nan(None))
    return quiet.rename(lambda name: re.sub(f"({_FORMULA})", r"'\1", name)).write_csv(include_header=header)


def records_to_csv(records: Sequence[Mapping[str, Any]], columns: Sequence[str] = ()) -> str:
    """`columns` gives the header where there may be no records."""
    return to_csv(pl.from_dicts(records, infer_schema_length=None) if records else pl.DataFrame(schema=list(columns)))


def write_frame(path: PathLike, frame: pl.DataFrame) -> None:
    """As Parquet if the name ends so, and otherwise as CSV."""
    encoded = io.BytesIO()
    frame.write_parquet(encoded) if str(path).lower().endswith(".parquet") else encoded.write(to_csv(frame).encode())
    write_file(path, encoded.getvalue())


def _parse_parquet(content: bytes, name: str) -> Table:
    try:
        if pl.scan_parquet(content).select(pl.len()).collect().item() > MAX_ROWS:
            raise LimitError(f"{name}: larger than the limit of {MAX_ROWS:,} rows")
        frame = pl.read_parquet(content).select(~pl.selectors.nested() - pl.selectors.binary())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        _unreadable(name, error)
    frame.columns = _distinct([plain_name(column) for column in frame.columns], name)
    return _tidy(frame.with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String)), name, 1)


def _distinct(names: Sequence[str], name: str) -> list[str]:
    distinct = [column or f"#{index}" for index, column in enumerate(names)]
    if len(set(distinct)) < len(distinct):
        raise InputError(f"{name}: has two columns named {max(distinct, key=distinct.count)!r}")
    return distinct


def _tidy(frame: pl.DataFrame, name: str, first_line: int) -> Table:
    # The apostrophe is the one that `to_csv` puts before a formula.
    cells = pl.col(pl.String).str.strip_chars().str.replace(r"^'([=+\-@])", "$1")
    frame = frame.with_columns(pl.when(cells != "").then(cells))
    filled = pl.any_horizontal(pl.exclude(LINE).is_not_null())
    frame = frame.with_columns(pl.Series(LINE, np.arange(frame.height) + first_line)).filter(filled)
    if frame.is_empty():
        raise InputError(f"{name}: has no rows")
    return Table(name, frame)


def _unreadable(name: str, error: BaseException) -> NoReturn:
    raise InputError(f"{name}: cannot be read as a table: {str(error).splitlines()[0][:200]}") from error
