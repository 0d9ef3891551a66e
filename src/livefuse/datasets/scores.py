"""Score tables: reading them, and turning their rows into attempts or trials."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from livefuse.arrays import Array, Integers
from livefuse.errors import InputError, check_choice
from livefuse.fusion.attempts import MAX_SOURCES, Attempts
from livefuse.fusion.convention import Convention
from livefuse.io.files import PathLike
from livefuse.io.score_files import read_score_rows, source_name
from livefuse.io.tables import Table
from livefuse.io.truth import Truth
from livefuse.metrics.trials import Trials


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """A row for each sample, with the scores as the file has them and the `convention` by which to read those."""

    rows: Table
    convention: Convention

    @property
    def sources(self) -> list[str]:
        return self.rows.frame["source"].unique(maintain_order=True).to_list()

    def attempts(self) -> Attempts:
        """A source that an attempt lacks counts as a missing score."""
        frame, sources = self.rows.frame, self.sources
        if len(sources) > MAX_SOURCES:
            raise InputError(f"{self.rows.name}: has {len(sources):,} sources, and the limit is {MAX_SOURCES}")
        if frame["attempt"].null_count():
            if len(sources) > 1:
                raise InputError(f"{self.rows.name}: needs a column attempt, to say which rows belong together")
            return self._single(frame, sources[0])
        names = frame["attempt"].unique(maintain_order=True)
        row, column = _places(frame["attempt"], names), _places(frame["source"], pl.Series(sources))
        self.rows.refuse(
            ~pl.Series(row * len(sources) + column).is_first_distinct(), "source", "comes twice in its attempt"
        )

        def spread(values: Array, fill: float) -> Array:
            grid = np.full((len(names), len(sources)), fill, values.dtype)
            grid[row, column] = values
            return grid

        def first(column: str) -> Array | None:
            if frame[column].null_count() == len(frame):
                return None
            known = frame[column].is_not_null().to_numpy()
            texts = np.full(len(names), "", object)
            texts[row[known][::-1]] = frame[column].drop_nulls().to_numpy()[::-1]
            return texts

        match, liveness, quality = (spread(frame[kind].to_numpy(), np.nan) for kind in ("match", "liveness", "quality"))
        truth = spread(_truths(frame), Truth.GENUINE)
        known_quality = None if np.isnan(quality).all() else quality
        attempts = Attempts(
            tuple(sources), match, liveness, truth, known_quality, names.to_numpy(), first("person"), first("species")
        )
        return attempts.following(self.convention)

    def by_source(self) -> Iterator[tuple[Attempts, pl.DataFrame]]:
        """Each source's rows, every row as an attempt of its own."""
        whole = self.rows.frame
        for frame in whole.partition_by("source") if len(self.sources) > 1 else [whole]:
            yield self._single(frame, frame["source"][0]), frame

    def trials_by_source(self, kind: str) -> dict[str, Trials]:
        return {attempts.sources[0]: _trials(attempts, kind) for attempts, _ in self.by_source()}

    def trials(self, kind: str) -> Trials:
        if self.rows.frame["truth"].null_count() == len(self.rows):
            raise InputError(f"{self.rows.name}: has no column truth, with genuine, impostor or spoof")
        self.rows.text("truth", required=True)
        if not self.rows.frame[kind].is_not_nan().any():
            raise InputError(f"{self.rows.name}: has no {kind} scores")
        first, *others = (attempts for attempts, _ in self.by_source())
        return _trials(first.joined(*others), kind)

    def _single(self, frame: pl.DataFrame, source: str) -> Attempts:
        match, liveness, quality = (frame[kind].to_numpy()[:, None] for kind in ("match", "liveness", "quality"))
        name, person, species = (
            None if frame[column].null_count() == len(frame) else frame[column].fill_null("").to_numpy()
            for column in ("attempt", "person", "species")
        )
        attempts = Attempts(
            (source,),
            match,
            liveness,
            _truths(frame)[:, None],
            None if np.isnan(quality).all() else quality,
            name,
            person,
            species,
        )
        return attempts.following(self.convention)


def read_scores(
    table: PathLike,
    *,
    impostors: PathLike | None = None,
    spoofs: PathLike | None = None,
    liveness: PathLike | None = None,
    key: str | None = None,
    columns: Mapping[str, str] | None = None,
    lower_is_better: Sequence[str] = (),
    failure_codes: Sequence[float] = (),
) -> ScoreTable:
    """Read a score table in any of the layouts of docs/score-tables.md.

    With `impostors` or `spoofs`, each file is a list of that class and `table` that of the genuine scores. `liveness`
    is a second file, joined on the column `key`. `columns` maps our names to the file's, as in {"match": "Similarity"}.
    """
    rows = read_score_rows(table, columns or {}, key=key)
    if impostors or spoofs:
        lists = [rows.frame.with_columns(truth=pl.lit("genuine"))]
        for path, truth in ((impostors, "impostor"), (spoofs, "spoof")):
            lists += (
                [read_score_rows(path, columns or {}, key=key).frame.with_columns(truth=pl.lit(truth))] if path else []
            )
        rows = Table(rows.name, pl.concat(lists))
    if liveness:
        rows = _join_liveness(rows, read_score_rows(liveness, columns or {}, key=key))
    sources = rows.frame["source"].unique().to_list()
    return ScoreTable(
        rows,
        Convention(tuple(sorted(_flipped(name, sources) for name in lower_is_better)), tuple(sorted(failure_codes))),
    )


def _flipped(name: str, sources: Sequence[str]) -> str:
    choices = {f"{source}-{kind}": f"{source}.{kind}" for source in sources for kind in ("match", "liveness")}
    choices |= {"match": "match", "score": "match", "liveness": "liveness"}
    return choices.get(source_name(name)) or check_choice("column to flip", name, dict.fromkeys(choices.values()))


def _join_liveness(rows: Table, other: Table) -> Table:
    keys = next(
        ([key] for key in ("sample", "attempt") if not (rows.frame[key].null_count() or other.frame[key].null_count())),
        None,
    )
    if keys is None:
        raise InputError(
            f"{rows.name} and {other.name} share no column attempt or sample; name one to join on with --key"
        )
    if rows.frame["source"].n_unique() > 1 and (keys == ["attempt"] or other.frame["source"].n_unique() > 1):
        keys.append("source")
    score = "liveness" if other.frame["liveness"].is_not_nan().any() else "match"
    other = Table(other.name, other.frame.unique([*keys, score], keep="first", maintain_order=True))
    other.refuse(
        other.frame.select(~pl.struct(keys).is_first_distinct()).to_series(), keys[0], "has two different scores"
    )
    joined = rows.frame.drop("liveness").join(
        other.frame.select(*keys, liveness=score), on=keys, how="left", maintain_order="left"
    )
    if joined["liveness"].null_count() == len(joined):
        raise InputError(f"{other.name}: no {' and '.join(keys)} in it is also in {rows.name}")
    return Table(rows.name, joined.with_columns(pl.col("liveness").fill_null(np.nan)))


def _places(values: pl.Series, among: pl.Series) -> Integers:
    return values.replace_strict(among, pl.int_range(len(among), eager=True)).to_numpy()


def _truths(frame: pl.DataFrame) -> Integers:
    codes = {str(truth): int(truth) for truth in Truth}
    return frame["truth"].replace_strict(codes, default=int(Truth.UNKNOWN), return_dtype=pl.Int8).to_numpy()


def _trials(attempts: Attempts, kind: str) -> Trials:
    truth = attempts.truth[:, 0]
    if kind == "liveness":  # a stranger is as alive as the owner
        return Trials(
            attempts.liveness[:, 0],
            np.where(truth == Truth.IMPOSTOR, Truth.GENUINE, truth),
            attempts.species,
            attempts.person,
        )
    return Trials(attempts.match[:, 0], truth, attempts.species, attempts.person)
