"""A site's own labelled scores: collecting them in a table, and reading that table back."""

import secrets
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from livefuse.datasets.scores import ScoreTable
from livefuse.errors import InputError, check_choice
from livefuse.fusion.pools import Pool
from livefuse.fusion.preparation import check_direction
from livefuse.io.files import PathLike, locked, read_file, write_file
from livefuse.io.tables import MAX_TABLE_BYTES, first_lines, to_csv
from livefuse.io.truth import Truth
from livefuse.metrics.thresholds import too_few_for
from livefuse.metrics.trials import number_names
from livefuse.site.decision import Decision
from livefuse.site.names import source_name, trait_of
from livefuse.site.settings import Settings
from livefuse.site.threats import Measured

_COLUMNS = ("attempt", "source", "match", "liveness", "truth", "species", "person", "trait", "quality")


def record_attempt(
    table: PathLike, decision: Decision, truth: str | Mapping[str, str], species: str | None = None
) -> None:
    """Add an attempt's scores to a score table. `truth` is one word for all its samples, or one for each source."""
    presented = {source: own for source, own in decision.sources.items() if own.part != "missing"}
    truths = (
        dict.fromkeys(presented, truth) if isinstance(truth, str) else {source_name(s): t for s, t in truth.items()}
    )
    attempt, rows = secrets.token_hex(8), []
    for source, own in presented.items():
        word = check_choice(f"truth of {source}", truths.get(source, "").casefold(), ("genuine", "impostor", "spoof"))
        match = None if own.part == "replay" else own.match  # a picture against itself says nothing of the matcher
        rows.append(
            (
                attempt,
                source,
                match,
                own.liveness,
                word,
                species if word == "spoof" else None,
                decision.person,
                trait_of(source),
                own.quality,
            )
        )
    added = pl.DataFrame(rows, list(_COLUMNS), orient="row")
    with locked(table):
        before = read_file(table, limit=MAX_TABLE_BYTES).rstrip(b"\r\n") if Path(table).exists() else b""
        if before and first_lines(before, str(table))[0] != ",".join(_COLUMNS):
            raise InputError(f"{table}: is not a table that --record made; its header should be {','.join(_COLUMNS)}")
        write_file(table, before + b"\n" * bool(before) + to_csv(added, header=not before).encode())


def measure_site(table: ScoreTable, settings: Settings) -> tuple[Measured, list[str]]:
    """The table's samples that have all their scores, and notes on what they are too few for."""
    table.trials("match")
    frames, pools = [], []
    for attempts, frame in table.by_source():
        pool = Pool(attempts.match[:, 0], attempts.liveness[:, 0], attempts.truth[:, 0])
        check_direction(attempts.sources[0], pool)
        frames.append(frame.with_columns(pl.col("trait").fill_null(trait_of(attempts.sources[0]))))
        pools.append(pool)
    rows, samples = pl.concat(frames), sum(pools[1:], pools[0])
    whole = ~np.isnan(samples.match + (samples.liveness if settings.liveness else 0))
    if not whole.any():
        raise InputError(f"{table.rows.name}: no row has both a match and a liveness score, as this site needs")
    if samples.match[whole].min() < 0 or (settings.liveness and np.abs(samples.liveness[whole] - 0.5).max() > 0.5):
        raise InputError(f"{table.rows.name}: these are not a site's own scores; collect such with verify --record")
    attempt, is_face = number_names(rows["attempt"].to_numpy()), (rows["trait"] == "face").to_numpy()
    order = np.flatnonzero(whole)[np.lexsort((is_face[whole], attempt[whole]))]
    measured = Measured(samples[order], attempt[order], is_face[order].astype(np.int8))
    notes = [f"Left out {np.count_nonzero(~whole):,} rows that lack a score."] * (not whole.all())
    for trait in rows["trait"].unique(maintain_order=True):
        truth = measured.pool(trait).truth
        short = too_few_for(settings.fmr, int((truth == Truth.IMPOSTOR).sum()), "FMR", f"{trait} impostor rows")
        if settings.liveness:
            short += too_few_for(settings.iapar, int((truth == Truth.SPOOF).sum()), "IAPAR", f"{trait} spoof rows")
        notes += [f"{note} The threshold also keeps to the shipped assumptions for that." for note in short]
    return measured, notes
