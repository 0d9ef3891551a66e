"""Minutiae, found as spirals in the ridges' phase (Larkin and Fletcher, Optics Express 15(14), 2007).

A walk around a ridge ending or a fork crosses one more ridge on one side than on the other, so the phase gains a whole
turn. This needs no thinning, and gives the same point whether pressure shows it as an ending or as a fork.
"""

from typing import NamedTuple

import cv2
import numpy as np

from livefuse import jit
from livefuse.arrays import Complexes, Flags, Floats
from livefuse.ridges.cells import CELL
from livefuse.ridges.pattern import RidgePattern

MAX_MINUTIAE = 96
_MARGIN = 1.5  # cells: every ridge ends at the outline, and those ends mean nothing
_CANCELLING = 6.0  # pixels: opposite spirals this close are a pore or a speck
_LEAST_QUALITY = 0.2
_CROWD = 16.0  # pixels: true minutiae seldom have neighbours this close


class Minutiae(NamedTuple):
    position: Complexes  # x + iy, in pixels at 500 dpi
    direction: Complexes  # of length 1, towards the side with the extra ridge
    quality: Floats  # from 0 to 1


def find_minutiae(pattern: RidgePattern) -> Minutiae:
    """The best minutiae of a print, best first."""
    depth = cv2.distanceTransform(np.pad(pattern.outline, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    spirals = np.empty((16 * MAX_MINUTIAE, 3), np.float32)
    x, y, turn = spirals[: _find_spirals(*pattern.waves, depth > _MARGIN, spirals)].T
    position = pattern.origin + x + 1j * y
    cell = (y // CELL).astype(np.intp), (x // CELL).astype(np.intp)
    direction = -turn * np.exp(1j * pattern.waves.angle[cell])

    distance = np.abs(position[:, None] - position)
    np.fill_diagonal(distance, np.inf)
    opposite = (direction[:, None] * direction.conj()).real < 0
    crowding = np.exp(-((distance / _CROWD) ** 2)).sum(1)
    quality = (pattern.clarity[cell] / 0.7).clip(0, 1) / (1 + 0.5 * crowding) * (depth[cell] / 3).clip(0, 1)

    kept = ~_cancelled(np.where(opposite, distance, np.inf)) & (quality > _LEAST_QUALITY)
    best = np.flatnonzero(kept)[np.argsort(-quality[kept], kind="stable")[:MAX_MINUTIAE]]
    return Minutiae(position[best].astype("c8"), direction[best].astype("c8"), quality[best].astype("f4"))


def _cancelled(distance: Floats) -> Flags:
    """Spirals that are each other's nearest opposite, and close."""
    if distance.size == 0:
        return np.zeros(0, np.bool_)
    nearest = distance.argmin(1)
    return np.asarray((nearest[nearest] == np.arange(len(nearest))) & (distance.min(1) < _CANCELLING))


@jit.helper
def _changes_sign(plane: Floats, y: int, x: int) -> bool:
    """Within the square of four pixels whose first is at x, y."""
    first = plane[y, x] > 0
    return bool(
        (first != (plane[y, x + 1] > 0)) | (first != (plane[y + 1, x] > 0)) | (first != (plane[y + 1, x + 1] > 0))
    )


@jit.kernel
def _find_spirals(even: Floats, odd: Floats, angle: Floats, inside: Flags, spirals: Floats) -> int:
    """Write x, y and the sense of each spiral into `spirals`, and return their number."""
    count, hopeful = 0, np.empty(even.shape[1] - 1, np.bool_)
    for y in range(even.shape[0] - 1):
        # Both parts are 0 at a spiral. Only between two cells, whose filters may be opposite, can the odd one hide it.
        for x in range(len(hopeful)):
            between = (x % CELL == CELL - 1) | (y % CELL == CELL - 1)
            hopeful[x] = _changes_sign(even, y, x) & (between | _changes_sign(odd, y, x))
        for x in range(len(hopeful)):
            if not (hopeful[x] and inside[y // CELL, x // CELL]):
                continue
            # The phase winds once for each time that it crosses the upper half of the imaginary axis.
            own_angle = angle[y // CELL, x // CELL]
            winding = 0
            last_even = last_odd = np.float32(0)
            for step in range(5):
                row, column = y + (step >> 1 & 1), x + ((step + 1) >> 1 & 1)
                flipped = abs(angle[row // CELL, column // CELL] - own_angle) > np.pi / 2
                next_even, next_odd = even[row, column], -odd[row, column] if flipped else odd[row, column]
                if step > 0 and (next_even > 0) != (last_even > 0):
                    crosses_above = last_odd * abs(next_even) + next_odd * abs(last_even) > 0
                    winding += crosses_above * (1 if next_even > 0 else -1)
                last_even, last_odd = next_even, next_odd
            if abs(winding) == 1 and count < len(spirals):
                spirals[count, 0], spirals[count, 1], spirals[count, 2] = x + 0.5, y + 0.5, winding
                count += 1
    return count
