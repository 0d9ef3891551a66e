"""From measurements to a trained classifier."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from livefuse.arrays import Flags, Integers
from livefuse.datasets.captures import Capture
from livefuse.errors import InputError
from livefuse.liveness.folds import Folds, make_folds
from livefuse.liveness.linear import Learnt
from livefuse.liveness.measurement import Measurement
from livefuse.liveness.methods import Method

FEWEST = 6  # samples of each class
ADVICE = (
    "Collect at least 100 live samples and 100 spoofs on the same sensor, from 10 or more people, "
    "with 20 or more spoofs of each species that you expect"
)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The captures that gave features."""

    captures: Sequence[Capture]
    measurements: Sequence[Measurement]
    live: Flags
    folds: Folds
    notes: Sequence[str]

    @classmethod
    def of(cls, captures: Sequence[Capture], measurements: Sequence[Measurement]) -> "TrainingSet":
        faults = Counter(own.fault for own in measurements if own.fault)
        if faults.total() > len(captures) / 2:
            cause = faults.most_common(1)[0][0]
            example = next(own.name for own in measurements if own.fault == cause)
            raise InputError(f"{faults.total()} of {len(captures)} samples are unusable, such as {example}: {cause}")
        kept = [(capture, own) for capture, own in zip(captures, measurements, strict=True) if own.features]
        require_both_classes([capture for capture, _ in kept])
        captures, described = zip(*kept, strict=True)
        notes = [f"Left out {own.name}: {own.fault}" for own in measurements if not own.features]
        notes = notes[:10] + [f"Left out {len(notes):,} samples in all."] * (len(notes) > 10)
        live, digests = np.array([capture.live for capture in captures]), [own.digest for own in described]
        labels: dict[bytes, bool] = {}
        for own, capture in zip(described, captures, strict=True):
            if labels.setdefault(own.digest, capture.live) != capture.live:
                raise InputError(f"{own.name}: the same picture is there both as live and as a spoof")
        if copies := len(digests) - len(labels):
            notes.append(f"{copies:,} samples are duplicates of others.")
        folds = make_folds(captures, digests)
        if folds.grouped_by == "picture":
            notes.append(
                "The names do not tell enough people or fingers apart, so the cross-validated error may flatter."
            )
        return cls(captures, described, live, folds, notes)

    def learn(self, method: Method) -> tuple[int, Learnt]:
        """The best of the settings that were measured, by its place, and what was learnt with it."""
        tried = (
            method.classifier(np.stack([own.features[place] for own in self.measurements]), self.live, self.folds.fold)
            for place in range(len(self.measurements[0].features))
        )
        return min(enumerate(tried), key=lambda pair: pair[1].loss)


def require_both_classes(captures: Sequence[Capture]) -> None:
    live = sum(capture.live for capture in captures)
    if live == len(captures):
        raise InputError(
            f"there are no spoofs to learn from, and live samples alone give a detector close to chance. {ADVICE}"
        )
    if min(live, len(captures) - live) < FEWEST:
        raise InputError(f"{live} live samples and {len(captures) - live} spoofs are too few to learn from. {ADVICE}")


def tokens(values: Sequence[bytes | str]) -> Integers:
    """Short hashes, by which a detector recognises its training pictures and people without holding them."""
    hashes = (hashlib.blake2b(value.encode() if isinstance(value, str) else value, digest_size=8) for value in values)
    return np.array([int.from_bytes(own.digest(), signed=True) for own in hashes], np.int64)
