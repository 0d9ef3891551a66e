"""Comparing two prints, stage by stage."""

from typing import TypeAlias

import numpy as np

from livefuse import jit
from livefuse.arrays import Array, Floats, Integers
from livefuse.finger.alignment import agreement, candidates, pair_up, rigid_motion, warp
from livefuse.finger.cylinders import likeness
from livefuse.finger.evidence import SUPPORT, UNPAIRED, count_unpaired, weigh_minutiae, weigh_ridges

Print: TypeAlias = tuple[Array, Array, Array]  # points, cylinders, field
Pack: TypeAlias = tuple[Array, Array, Array, Integers]  # the same for many prints, end to end, and a row of bounds each

_TRIES = 3
_RIVAL = 0.7  # a second alignment is tried only if it has this share of the first one's support


@jit.kernel
def compare_all(
    one: Pack, index: int, many: Pack, start: int, weights: Floats, evidence: Floats, pairing: Integers
) -> None:
    """Compare a print with one of `many` for each row of `evidence`, from `start` on. `pairing` is the last one's.

    The print with the lower key always goes first, so the result does not depend on which is the probe.
    """
    for row in range(len(evidence)):
        first, second = _unpack(one, index), _unpack(many, start + row)
        if one[3][index, 5] > many[3][start + row, 5]:
            first, second = second, first
        _compare(first, second, weights, evidence[row], pairing)


@jit.helper
def _unpack(pack: Pack, index: int) -> Print:
    points, cylinders, fields, bounds = pack
    begin, end, corner, rows, columns, _ = bounds[index]
    return points[begin:end], cylinders[begin:end], fields[corner : corner + rows * columns].reshape(rows, columns)


@jit.helper
def _compare(first: Print, second: Print, weights: Floats, best: Floats, best_pairing: Integers) -> None:
    alike = likeness(first[1], second[1])
    pairs = candidates(alike)
    agrees = agreement(first[0], second[0], pairs)
    support = np.zeros(len(pairs), np.float32)
    for other in range(len(pairs)):
        weight = alike[pairs[other, 0], pairs[other, 1]]
        for pair in range(len(pairs)):
            support[pair] += weight * agrees[other, pair]

    evidence, pairing = np.zeros(len(weights)), np.empty(len(first[0]), np.intp)
    best_odds, enough = -np.inf, 0.0
    for _ in range(min(_TRIES, len(pairs))):
        seed = support.argmax()
        if support[seed] <= enough:
            break
        evidence[SUPPORT], enough = np.sqrt(support[seed]), max(enough, _RIVAL * support[seed])
        pairing[:] = -1
        for pair in range(len(pairs) - 1, -1, -1):
            if agrees[seed, pair] > 0.2:
                pairing[pairs[pair, 0]], support[pair] = pairs[pair, 1], 0
        _follow(first, second, alike, pairing, evidence)
        for pair in range(len(pairs)):
            if pairing[pairs[pair, 0]] == pairs[pair, 1]:
                support[pair] = 0
        odds = 0.0
        for kind in range(len(weights)):
            odds += weights[kind] * evidence[kind]
        if odds > best_odds:
            best_odds = odds
            _copy(evidence, best)
            _copy(pairing, best_pairing)


@jit.helper
def _follow(first: Print, second: Print, alike: Floats, pairing: Integers, evidence: Floats) -> None:
    """Grow a few pairs into a whole pairing, and gather its evidence."""
    points, other_points = first[0], second[0]
    turn, shift = rigid_motion(points, other_points, pairing)
    moved = warp(points, other_points, pairing, turn, shift)
    fit = pair_up(points, other_points, moved, turn, pairing)
    weigh_minutiae(points, other_points, pairing, fit, alike, evidence)

    back, moved_back = np.full(len(other_points), -1), np.empty(len(other_points), np.complex64)
    for index in range(len(points)):
        if pairing[index] >= 0:
            back[pairing[index]] = index
    if back.max() >= 0:
        turn, shift = rigid_motion(points, other_points, pairing)
    for index in range(len(other_points)):
        moved_back[index] = (other_points[index].position - shift) * turn.conjugate()
    unpaired = count_unpaired(points, moved, pairing, second[2])
    evidence[UNPAIRED] = np.sqrt(unpaired + count_unpaired(other_points, moved_back, back, first[2]))
    weigh_ridges(first[2], second[2], turn, shift, evidence)


@jit.helper
def _copy(source: Array, target: Array) -> None:
    for index in range(len(source)):  # slice assignment takes seconds longer to compile
        target[index] = source[index]
