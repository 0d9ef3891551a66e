"""The scores of many attempts, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from livefuse.arrays import Array, Flags, Floats, Integers
from livefuse.errors import InputError
from livefuse.fusion.convention import Convention
from livefuse.io.truth import Truth
from livefuse.metrics.trials import Trials

MAX_SOURCES = 64


@dataclass(frozen=True, eq=False)
class Attempts:
    """A row for each attempt and a column for each source. NaN is a missing score."""

    sources: tuple[str, ...]
    match: Floats
    liveness: Floats
    truth: Integers
    quality: Floats | None = None
    # One value for each attempt:
    name: Array | None = None
    person: Array | None = None
    species: Array | None = None
    convention: Convention = field(default_factory=Convention)  # what has been applied to the scores

    @classmethod
    def of(
        cls,
        *,
        match: ArrayLike,
        liveness: ArrayLike | None = None,
        truth: ArrayLike | None = None,
        sources: Sequence[str] | None = None,
        quality: ArrayLike | None = None,
        person: Sequence[str] | None = None,
    ) -> "Attempts":
        """From arrays of shape (attempts, sources). `truth` holds `Truth` values or their names."""
        scores = _columns(match, "match", None)
        if not 0 < scores.shape[1] <= MAX_SOURCES:
            raise InputError(f"an attempt has from 1 to {MAX_SOURCES} sources, not {scores.shape[1]}")
        names = tuple(sources or (str(number + 1) for number in range(scores.shape[1])))
        if len(set(names)) != scores.shape[1] or (person is not None and len(person) != len(scores)):
            raise InputError("`sources` needs a distinct name for each column, and `person` one for each row")
        return cls(
            names,
            scores,
            np.broadcast_to(np.nan, scores.shape) if liveness is None else _columns(liveness, "liveness", scores),
            np.broadcast_to(np.int8(Truth.UNKNOWN), scores.shape) if truth is None else _truths(truth, scores),
            None if quality is None else _columns(quality, "quality", scores),
            person=None if person is None else np.array(person, object),
        )

    def __len__(self) -> int:
        return len(self.match)

    def __getitem__(self, rows: Flags | Integers | slice) -> "Attempts":
        return replace(self, **{name: array[rows] for name, array in self._arrays().items()})

    @property
    def verdict(self) -> Integers:
        """Each attempt's truth: genuine when all its samples are, and a spoof when any is."""
        return np.where(self.truth.min(1) < 0, Truth.UNKNOWN, self.truth.max(1))

    @property
    def spoofs(self) -> Integers:
        """Each attempt's m."""
        return np.asarray(np.count_nonzero(self.truth == Truth.SPOOF, axis=1))

    def complete(self, has_liveness: Sequence[bool]) -> Flags:
        """Which attempts have every match score, and the liveness of every source that should have one."""
        columns = [*self.match.T, *(column for column, due in zip(self.liveness.T, has_liveness, strict=True) if due)]
        return np.asarray(np.logical_and.reduce([np.isfinite(column) for column in columns]))

    def with_sources(self, sources: Sequence[str]) -> "Attempts":
        """Only these sources, in this order."""
        if tuple(sources) == self.sources:
            return self
        columns = [self.sources.index(source) for source in sources]
        chosen: dict[str, Any] = {name: array[:, columns] for name, array in self._arrays().items() if array.ndim == 2}
        return replace(self, sources=tuple(sources), **chosen)

    def following(self, convention: Convention) -> "Attempts":
        """With a vendor's distances negated and its failure codes made NaN, where that has not been done already."""
        if convention == self.convention or convention == Convention():
            return self
        both = self.convention | convention
        scores = {"match": self.match.copy(), "liveness": self.liveness.copy()}
        for kind, values in scores.items():
            for source, column in zip(self.sources, values.T, strict=True):
                column *= self.convention.sign(source, kind)
                column[np.isin(column, both.failure_codes)] = np.nan
                column *= both.sign(source, kind)
        return replace(self, match=scores["match"], liveness=scores["liveness"], convention=both)

    def joined(self, *others: "Attempts") -> "Attempts":
        """These attempts followed by others of the same sources. What only some of them know is left blank."""
        parts = (self, *others)
        joined: dict[str, Any] = {}
        for name in {name for part in parts for name in part._arrays()}:
            joined[name] = np.concatenate([part._or_blank(name) for part in parts])
        return replace(self, **joined)

    def trials(self, scores: Floats) -> Trials:
        return Trials(scores, self.verdict, self.species, self.person, self.spoofs)

    def require_truth(self) -> None:
        if unknown := np.count_nonzero(self.verdict == Truth.UNKNOWN):
            raise InputError(f"{unknown:,} of {len(self):,} attempts have no truth: genuine, impostor or spoof")

    def _or_blank(self, name: str) -> Any:
        if (known := getattr(self, name)) is not None:
            return known
        return np.full(self.match.shape, np.nan) if name == "quality" else np.full(len(self), "", object)

    def _arrays(self) -> dict[str, Any]:
        return {part.name: value for part in fields(self) if isinstance(value := getattr(self, part.name), np.ndarray)}


def _columns(values: ArrayLike, name: str, like: Floats | None) -> Floats:
    array = np.asarray(values, np.float64)
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or (like is not None and array.shape != like.shape):
        raise InputError(f"`{name}` must have the shape (attempts, sources), the same for all, not {array.shape}")
    return np.where(infinite, np.nan, array) if (infinite := np.isinf(array)).any() else array


def _truths(values: ArrayLike, like: Floats) -> Integers:
    words = np.asarray(values)
    codes = words
    if words.dtype.kind in "UO":
        codes = np.select([(words == str(truth)) | (words.astype(object) == truth) for truth in Truth], list(Truth), 9)
    if codes.dtype.kind == "b" or not np.isin(codes, list(Truth)).all():
        raise InputError("`truth` must hold genuine, impostor or spoof, as words or as `Truth` values")
    return _columns(codes, "truth", like).astype(np.int8)
