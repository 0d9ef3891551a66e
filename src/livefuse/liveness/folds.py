"""Folds for cross-validation, in which no person, finger or picture is on both sides."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from livefuse.arrays import Flags, Integers
from livefuse.datasets.captures import Capture
from livefuse.errors import InputError
from livefuse.metrics.trials import number_names

FOLDS = 5
_FEWEST_GROUPS = 3  # of each class, so that every fold trains on two


class Folds(NamedTuple):
    fold: Integers
    grouped_by: str


def make_folds(captures: Sequence[Capture], digests: Sequence[bytes]) -> Folds:
    """Group by person where there are enough of them, else by finger, else by picture."""
    live = np.array([capture.live for capture in captures])
    levels = {
        "person": [capture.person and f"person {capture.person}" for capture in captures],
        "finger": [capture.identity for capture in captures],
        "picture": [""] * len(captures),
    }
    for level, names in levels.items():
        if level != "picture" and not any(names):
            continue
        names = [
            name or (capture.identity if level == "person" else "")
            for name, capture in zip(names, captures, strict=True)
        ]
        groups = _merged(number_names(np.array(names, object)), number_names(np.array(digests, object)))
        if min(len(set(groups[side])) for side in (live, ~live)) >= _FEWEST_GROUPS:
            return Folds(spread(groups, live), level)
    raise InputError(f"training needs at least {_FEWEST_GROUPS} different live samples and as many spoofs")


def _merged(groups: Integers, pictures: Integers) -> Integers:
    """Join the groups that share a picture."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(groups)), (groups, len(groups) + pictures)), shape=(2 * len(groups),) * 2)
    return np.asarray(connected_components(links, directed=False)[1][groups])


def spread(groups: Integers, live: Flags) -> Integers:
    """Deal the groups out, largest first, each to the fold that has least of its classes."""
    sizes = np.stack([np.bincount(groups[side], minlength=groups.max() + 1) / side.sum() for side in (live, ~live)], 1)
    loads, fold = np.zeros((FOLDS, 2)), np.zeros(len(sizes), np.intp)
    for group in np.argsort(-sizes.sum(1), kind="stable"):
        fold[group] = (loads @ sizes[group] + 1e-9 * loads.sum(1)).argmin()
        loads[fold[group]] += sizes[group]
    return fold[groups]
