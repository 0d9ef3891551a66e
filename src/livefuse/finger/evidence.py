"""What an alignment of two prints says about whether they are one finger.

Only the overlap counts: a minutia without a partner is held against a match where the other print is clear.
"""

import numpy as np

from livefuse import jit
from livefuse.arrays import Array, Complexes, Floats, Integers
from livefuse.finger.layout import ridges_at
from livefuse.ridges.cells import CELL

# The log-odds that each kind of evidence adds, by logistic regression. `benchmarks/fit_matcher.py` prints them.
WEIGHTS = {
    "support": 1.8,  # likeness of the candidates that agree on this alignment
    "paired": 2.2,  # minutiae that coincide
    "paired and alike": 5.0,  # the same, weighted by the likeness of their surroundings
    "unpaired": -4.1,
    "overlap": 1.0,
    "period mismatch": -18.0,
    "period correlation": 2.2,  # ridges widen and narrow in the same places
}
SUPPORT, PAIRED, ALIKE, UNPAIRED, OVERLAP, MISMATCH, CORRELATION = range(len(WEIGHTS))

_STRIDE = 3  # cells between the places at which ridges are compared
_USUAL_MISMATCH = 0.1  # between strangers; assumed where the overlap is tiny or a template has no periods


@jit.finite_helper
def weigh_minutiae(
    first: Array, second: Array, pairing: Integers, fit: Floats, likeness: Floats, evidence: Floats
) -> None:
    paired = alike = 0.0
    for index in range(len(first)):
        if pairing[index] >= 0:
            weight = fit[index] * np.sqrt(first[index].quality * second[pairing[index]].quality)
            paired += weight
            alike += weight * likeness[index, pairing[index]]
    evidence[PAIRED], evidence[ALIKE] = np.sqrt(paired), np.sqrt(alike)


@jit.finite_helper
def count_unpaired(points: Array, moved: Complexes, pairing: Integers, other_field: Array) -> float:
    """How many sound minutiae without a partner fall where the other print is clear."""
    count = 0.0
    for index in range(len(points)):
        if pairing[index] < 0:
            count += (points[index].quality * ridges_at(other_field, moved[index]).weight) ** 2
    return count


@jit.finite_helper
def weigh_ridges(first: Array, second: Array, turn: complex, shift: complex, evidence: Floats) -> None:
    overlap = total = mismatch = own = other = own_squared = other_squared = product = 0.0
    for row in range(1, first.shape[0], _STRIDE):
        for column in range(1, first.shape[1], _STRIDE):
            here = first[row, column]
            there = ridges_at(second, turn * complex(CELL * (column + 0.5), CELL * (row + 0.5)) + shift)
            weight = here.weight * there.weight
            overlap += weight
            if weight * here.period * there.period > 0:
                total += weight
                mismatch += weight * min(2 * abs(here.period - there.period) / (here.period + there.period), 0.25)
                own, other = own + weight * here.period, other + weight * there.period
                own_squared += weight * here.period**2
                other_squared += weight * there.period**2
                product += weight * here.period * there.period
    evidence[OVERLAP] = np.sqrt(overlap)
    evidence[MISMATCH] = (mismatch + 3 * _USUAL_MISMATCH) / (total + 3)
    total += 1e-6
    own, other = own / total, other / total
    noise = 0.03  # the variance of a measured period, in square pixels
    spread = (own_squared / total - own**2 + noise) * (other_squared / total - other**2 + noise)
    evidence[CORRELATION] = (product / total - own * other) / np.sqrt(spread)
