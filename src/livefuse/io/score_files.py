"""Score files in all their layouts, read into one: a row for each sample, with the columns of `SCHEMA`."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from livefuse.errors import InputError
from livefuse.io.bare_scores import parse_bare
from livefuse.io.files import PathLike, read_file
from livefuse.io.labels import LIVE_WORDS, ONLY_SOURCE, SPOOF_WORDS, plain_name
from livefuse.io.tables import LINE, MAX_TABLE_BYTES, Table, parse_table

SCORES = ("match", "liveness", "quality")
NAMES = ("attempt", "source", "species", "person", "presenter", "trait", "sample")
SCHEMA = {**dict.fromkeys(SCORES, pl.Float64), **dict.fromkeys((*NAMES, "truth"), pl.String), LINE: pl.Int64}

TRUTHS = (
    dict.fromkeys((*LIVE_WORDS, "target", "mated", "client", "true", "1"), "genuine")
    | dict.fromkeys(("impostor", "imposter", "nontarget", "non_target", "non_mated", "false", "0", "_1"), "impostor")
    | dict.fromkeys(SPOOF_WORDS, "spoof")
)
_PASS_OR_FAIL = dict.fromkeys((*LIVE_WORDS, "pass", "passed", "true", "yes"), 1.0) | dict.fromkeys(
    (*SPOOF_WORDS, "fail", "failed", "false", "no"), 0.0
)
_ALIASES = {
    "score": "match",
    "match_score": "match",
    "liveness_score": "liveness",
    "label": "truth",
    # Bob's CSV files
    "bio_ref_subject_id": "person",
    "claimed_id": "person",
    "probe_subject_id": "presenter",
    "probe_key": "sample",
    "test_label": "sample",
    "probe_attack_type": "species",
    "attack_type": "species",
}
_KINDS = "match|liveness|quality|truth"
_WIDE = [
    re.compile(rf"(?P<source>.+?)_(?P<kind>{_KINDS})(?:_score)?"),
    re.compile(rf"(?P<kind>{_KINDS})(?:_score)?_(?P<source>.+)"),
    re.compile(r"(?P<source>.+)_(?P<kind>score)"),
]


def source_name(name: str) -> str:
    return plain_name(name).replace("_", "-")


def read_score_rows(path: PathLike, columns: Mapping[str, str], *, key: str | None = None) -> Table:
    """`columns` gives the file's own name for some of ours. `key` is a column to keep as `sample`, for a join."""
    content, name = read_file(path, limit=MAX_TABLE_BYTES), str(path)
    ours = {plain_name(our): plain_name(their) for our, their in columns.items()}
    known = {*SCHEMA, *_ALIASES, *ours.values(), "is_bonafide", plain_name(key or "sample")}

    def is_header(names: Sequence[str]) -> bool:
        recognised = [column for column in names if column in known or _wide(column)]
        return len(recognised) > 1 or (len(names) == 1 and names[0] in known)

    table = parse_table(content, name, is_header)
    if table is None:
        table = parse_bare(content, name)
    elif key:
        table = Table(name, table.frame.with_columns(table.text(plain_name(key), required=True).alias("sample")))
    table = table.renamed(ours)
    for alias, column in _ALIASES.items():
        table = table if column in table else table.renamed({column: alias})
    table = _from_bob(table)
    rows = _long(table) if "match" in table or "liveness" in table else _from_wide(table)
    return Table(name, rows)


def _from_bob(table: Table) -> Table:
    """Bob's CSV files give the truth by other columns."""
    if "truth" in table:
        return table
    if "is_bonafide" in table:
        labels = table.labels("is_bonafide", {"true": "genuine", "1": "genuine", "false": "spoof", "0": "spoof"})
        return Table(table.name, table.frame.with_columns(truth=labels)).renamed({"liveness": "match"})
    if "person" in table and "presenter" in table:
        spoof, owner = table.text("species").is_not_null(), table.text("person") == table.text("presenter")
        truth = (
            pl.when(spoof)
            .then(pl.lit("spoof"))
            .when(owner)
            .then(pl.lit("genuine"))
            .when(~owner)
            .then(pl.lit("impostor"))
        )
        return Table(table.name, table.frame.with_columns(truth=truth))
    return table


def _long(table: Table) -> pl.DataFrame:
    columns = {column: table.text(column, required=column in table and column in NAMES[:2]) for column in NAMES}
    columns["truth"] = table.labels("truth", TRUTHS)
    for column in SCORES:
        words = _PASS_OR_FAIL if column == "liveness" else None
        numbers = table.numbers(column, words) if column in table else np.full(len(table), np.nan)
        columns[column] = pl.Series(np.where(np.isinf(numbers), np.nan, numbers))
    sources = {source: source_name(source) for source in columns["source"].drop_nulls().unique()}
    columns["source"] = columns["source"].replace(sources).fill_null(ONLY_SOURCE)
    frame = pl.DataFrame({**columns, LINE: table.frame[LINE]}).select(*SCHEMA)
    return frame.with_columns(pl.col("species", "trait").str.to_lowercase())


def _from_wide(table: Table) -> pl.DataFrame:
    """One row for each attempt, with columns such as face_match and face_liveness."""
    sources: dict[str, dict[str, str]] = {}
    for column in table.columns:
        if parts := _wide(column):
            sources.setdefault(parts["source"], {})[_ALIASES.get(parts["kind"], parts["kind"])] = column
    if not any("match" in own for own in sources.values()):
        raise InputError(
            f"{table.name}: has no scores among {', '.join(table.columns[:12])}; name them with --column match=NAME"
        )
    attempt = table.text("attempt") if "attempt" in table else table.frame[LINE].cast(pl.String)
    parts_of_rows = []
    for source, own in sources.items():
        if "match" not in own and "liveness" in own:
            raise InputError(f"{table.name}: {own['liveness']} has no column {source}_match to go with it")
        if "match" in own:
            frame = table.renamed(own).frame.with_columns(attempt=attempt, source=pl.lit(source))
            parts_of_rows.append(_long(Table(table.name, frame)))
    return pl.concat(parts_of_rows).sort(LINE, maintain_order=True)


def _wide(column: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(column) for pattern in _WIDE)), None)
