"""Scores together with their truth: what every measure is taken from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from livefuse.arrays import Array, Flags, Floats, Integers
from livefuse.io.truth import Truth
from livefuse.metrics.costs import Classes
from livefuse.metrics.intervals import Scores


@dataclass(frozen=True, eq=False)
class Trials:
    """A score and a `Truth` for each trial; where known also its species, its person and its number of spoofs."""

    score: Floats
    truth: Integers
    species: Array | None = None
    person: Array | None = None
    spoofs: Integers | None = None

    def has(self, truth: Truth) -> bool:
        return bool((self.truth == truth).any())

    def of(self, *truths: Truth) -> Scores:
        return self.where(np.isin(self.truth, truths))

    def where(self, chosen: Flags) -> Scores:
        return Scores(self.score[chosen], None if self.person is None else self._units[chosen, None])

    def classes(self) -> Classes:
        return Classes(*(self.score[self.truth == truth] for truth in (Truth.GENUINE, Truth.IMPOSTOR, Truth.SPOOF)))

    def by_species(self) -> dict[str, Scores]:
        """The spoofs of each species. Those without one form the species "unnamed"."""
        spoof = self.truth == Truth.SPOOF
        if self.species is None:
            return {"unnamed": self.where(spoof)}
        return {
            name or "unnamed": self.where(spoof & (self.species == name)) for name in sorted(set(self.species[spoof]))
        }

    def by_spoofs(self) -> dict[int, Scores]:
        """The attacks with each number of spoofs, m."""
        spoofs = (self.truth == Truth.SPOOF).astype(int) if self.spoofs is None else self.spoofs
        attack = self.truth > Truth.GENUINE
        return {int(m): self.where(attack & (spoofs == m)) for m in np.unique(spoofs[attack])}

    @cached_property
    def _units(self) -> Integers:
        assert self.person is not None
        return number_names(self.person)


def number_names(names: Array) -> Integers:
    """A number for each name, in order of first appearance. Each empty name is somebody else."""
    numbers: dict[object, int] = {}
    return np.fromiter((numbers.setdefault(name or row, len(numbers)) for row, name in enumerate(names)), np.intp)
