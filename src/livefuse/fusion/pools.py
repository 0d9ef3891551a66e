"""Single samples by their truth, and attempts put together from them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from livefuse.arrays import Array, Flags, Floats, Integers
from livefuse.fusion.attempts import Attempts
from livefuse.io.truth import Truth

ASSUMED_ERROR = 0.05  # of a detector that comes with no spoofs to judge it by


@dataclass(frozen=True, eq=False)
class Pool:
    """The samples of one source or trait. `liveness` is NaN throughout where there is no detector."""

    match: Floats
    liveness: Floats
    truth: Integers
    quality: Floats | None = None
    person: Array | None = None

    @classmethod
    def from_source(cls, attempts: Attempts, column: int) -> "Pool":
        """A source's samples that have all their scores."""
        match, liveness, truth = attempts.match[:, column], attempts.liveness[:, column], attempts.truth[:, column]
        whole = ~np.isnan(match) & (np.isnan(liveness).all() | ~np.isnan(liveness))
        quality = None if attempts.quality is None else attempts.quality[:, column]
        return cls(match, liveness, truth, quality, attempts.person)[whole]

    @classmethod
    def of(cls, truth: Truth, match: Floats, liveness: Floats) -> "Pool":
        return cls(match, liveness, np.full(len(match), truth, np.int8))

    def __getitem__(self, chosen: Flags | Integers) -> "Pool":
        return replace(self, **{name: own[chosen] for name, own in vars(self).items() if own is not None})

    def __add__(self, other: "Pool") -> "Pool":
        """The samples that are added are of unknown quality and of nobody in particular."""
        match, liveness, truth = (
            np.append(vars(self)[name], vars(other)[name]) for name in ("match", "liveness", "truth")
        )
        quality = None if self.quality is None else np.append(self.quality, np.full(len(other.match), np.nan))
        person = None if self.person is None else np.append(self.person, [""] * len(other.match))
        return Pool(match, liveness, truth, quality, person)

    @property
    def has_liveness(self) -> bool:
        return not np.isnan(self.liveness).all()

    def has(self, truth: Truth) -> bool:
        return bool((self.truth == truth).any())

    def matches(self, *truths: Truth) -> Floats:
        return self.match[np.isin(self.truth, truths)]

    @property
    def live(self) -> Floats:
        return self.liveness[np.not_equal(self.truth, Truth.SPOOF)]

    @property
    def fake(self) -> Floats:
        return self.liveness[np.equal(self.truth, Truth.SPOOF)]

    def with_assumed_spoofs(self, random: np.random.Generator) -> "Pool":
        """Add spoofs that match as well as their owners, with liveness that mirrors the live samples'."""
        match = self.matches(Truth.GENUINE)
        values, counts = np.unique(self.live, return_counts=True)
        below = np.cumsum(counts)[:-1] / counts.sum()
        if below.size:
            gap = np.abs(below - ASSUMED_ERROR).argmin()
            pivot = (values[gap] + values[gap + 1]) / 2
        else:
            pivot = values[0] - 0.5  # a pass-or-fail detector that has passed everyone
        mirrored = np.minimum(2 * pivot - random.choice(self.live, len(match)), values[-1])
        return self + Pool.of(Truth.SPOOF, match, mirrored)


def attack_truths(
    count: int, sources: int, spoofs: int, random: np.random.Generator, spoofable: Integers | None = None
) -> Integers:
    """Attacks on `spoofs` sources chosen at random, with an impostor's own samples for the rest."""
    columns = np.arange(sources) if spoofable is None else spoofable
    truth = np.full((count, sources), Truth.IMPOSTOR, np.int8)
    chosen = columns[random.random((count, len(columns))).argsort(1)[:, :spoofs]]
    np.put_along_axis(truth, chosen, Truth.SPOOF, axis=1)
    return truth


def draw_rows(pools: Mapping[str, Pool], truth: Integers, random: np.random.Generator) -> Integers:
    """For each cell of `truth`, a random sample of that kind from its source's pool."""
    rows = np.zeros(truth.shape, np.intp)
    for column, pool in enumerate(pools.values()):
        for kind in np.unique(truth[:, column]):
            wanted = truth[:, column] == kind
            rows[wanted, column] = random.choice(np.flatnonzero(pool.truth == kind), np.count_nonzero(wanted))
    return rows


def assemble(pools: Mapping[str, Pool], rows: Integers) -> Attempts:
    columns = [
        (pool.match[own], pool.liveness[own], pool.truth[own]) for pool, own in zip(pools.values(), rows.T, strict=True)
    ]
    match, liveness, truth = (np.column_stack(arrays) for arrays in zip(*columns, strict=True))
    return Attempts(tuple(pools), match, liveness, truth)


def simulate(pools: Mapping[str, Pool], count: int, spoofs: int | None, random: np.random.Generator) -> Attempts:
    """Attacks with that many spoofs, on the sources that have any; or genuine attempts, for None."""
    if spoofs is None:
        truth: Integers = np.full((count, len(pools)), Truth.GENUINE, np.int8)
    else:
        truth = attack_truths(count, len(pools), spoofs, random, spoofable_sources(pools))
    return assemble(pools, draw_rows(pools, truth, random))


def spoofable_sources(pools: Mapping[str, Pool]) -> Integers:
    return np.flatnonzero([pool.has(Truth.SPOOF) for pool in pools.values()])
