"""From a vendor's untidy attempts to something that a rule can learn from, with a note for each assumption."""

import numpy as np

from livefuse.errors import InputError
from livefuse.fusion.attempts import Attempts
from livefuse.fusion.pools import ASSUMED_ERROR, Pool, simulate, spoofable_sources
from livefuse.fusion.rule import Training
from livefuse.io.labels import ONLY_SOURCE
from livefuse.io.truth import Truth
from livefuse.metrics.curves import looks_reversed
from livefuse.metrics.rates import percent

_SIMULATED = 2000  # attacks for each m that the table lacks


def prepare(attempts: Attempts) -> tuple[Training, list[str]]:
    attempts.require_truth()
    random = np.random.default_rng(0)
    pools, notes = {}, []
    for column, source in enumerate(attempts.sources):
        pool = check_pool(source, Pool.from_source(attempts, column))
        if not pool.has_liveness:
            notes.append(f"{source} has no liveness scores, so only its match score can tell against a spoof of it.")
        elif len(np.unique(pool.liveness)) <= 2:
            notes.append(f"The liveness of {source} is taken as pass or fail, the higher value being a pass.")
        if pool.has_liveness and not pool.has(Truth.SPOOF):
            pool = pool.with_assumed_spoofs(random)
            notes.append(
                f"{source} has no spoof rows. Assumed: a spoof matches as well as its owner, and its liveness mirrors "
                f"the live scores, as for a detector with about {percent(ASSUMED_ERROR)} errors."
            )
        pools[source] = pool

    has_liveness = [pool.has_liveness for pool in pools.values()]
    whole = attempts[attempts.complete(has_liveness)]
    if failed := len(attempts) - len(whole):
        notes.append(f"{failed:,} of {len(attempts):,} attempts lack a score. Such attempts are always rejected.")
    if not (whole.verdict == Truth.GENUINE).any():
        raise InputError(f"no genuine attempt has a score for every source ({', '.join(attempts.sources)})")
    present = set(whole.spoofs[whole.verdict != Truth.GENUINE].tolist())
    if lacking := [m for m in range(len(spoofable_sources(pools)) + 1) if m not in present]:
        notes.append(
            f"There are no attacks with m = {', '.join(map(str, lacking))}; they were put together from single samples."
        )
    return Training(attempts.joined(*(simulate(pools, _SIMULATED, m, random) for m in lacking)), pools), notes


def check_pool(source: str, pool: Pool) -> Pool:
    for truth in (Truth.GENUINE, Truth.IMPOSTOR):
        if not pool.has(truth):
            raise InputError(f"{source} has no {truth} rows with all their scores, and a rule needs some")
    return check_direction(source, pool)


def check_direction(source: str, pool: Pool) -> Pool:
    if looks_reversed(genuine=pool.matches(Truth.GENUINE), attack=pool.matches(Truth.IMPOSTOR)):
        raise InputError(reversal(source, "match"))
    if looks_reversed(genuine=pool.live, attack=pool.fake):
        raise InputError(reversal(source, "liveness"))
    return pool


def reversal(source: str, kind: str) -> str:
    column = kind if source == ONLY_SOURCE else f"{source}.{kind}"
    return f"The {column} scores look like distances, higher for attacks. Flip them with --lower-is-better {column}"
