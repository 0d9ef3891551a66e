"""The point of the plane whose distances to some others have the least sum."""

import math

import numpy as np

from livefuse import jit
from livefuse.arrays import Floats

_TOUCHING = 1e-12
_STEPS = 60


def geometric_median(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """For each row of points. Where a whole segment is optimal, the coordinate-wise median is its middle, and wins."""
    centre_x, centre_y = np.median(x, 1), np.median(y, 1)
    _refine(np.ascontiguousarray(x), np.ascontiguousarray(y), centre_x, centre_y)
    return centre_x, centre_y


@jit.kernel
def _refine(x: Floats, y: Floats, centre_x: Floats, centre_y: Floats) -> None:
    for row in range(len(x)):
        if not _is_optimal(_pull(x[row], y[row], centre_x[row], centre_y[row])):
            centre_x[row], centre_y[row] = _solve(x[row], y[row])


@jit.helper
def _solve(x: Floats, y: Floats) -> tuple[float, float]:
    lowest, at_x, at_y = np.inf, 0.0, 0.0
    for point in range(len(x)):
        total = _total(x, y, x[point], y[point])
        if total < lowest:
            lowest, at_x, at_y = total, x[point], y[point]
    # Going only downhill from the best of the points keeps clear of all of them, where the sum has kinks.
    for _ in range(_STEPS):
        pull = _pull(x, y, at_x, at_y)
        if _is_optimal(pull):
            break
        pull_x, pull_y, touching, xx, yy, xy = pull
        determinant = xx * yy - xy * xy
        if touching or determinant <= 0:
            length = math.sqrt(pull_x**2 + pull_y**2)
            stride = (1 - touching / length) / (xx + yy)  # Vardi and Zhang's step
            step_x, step_y = stride * pull_x, stride * pull_y
        else:
            step_x, step_y = (yy * pull_x - xy * pull_y) / determinant, (xx * pull_y - xy * pull_x) / determinant
        total = _total(x, y, at_x + step_x, at_y + step_y)
        while total > lowest and abs(step_x) + abs(step_y) > _TOUCHING:
            step_x, step_y = step_x / 2, step_y / 2
            total = _total(x, y, at_x + step_x, at_y + step_y)
        if total >= lowest:
            break
        lowest, at_x, at_y = total, at_x + step_x, at_y + step_y
    return at_x, at_y


@jit.helper
def _total(x: Floats, y: Floats, at_x: float, at_y: float) -> float:
    total = 0.0
    for point in range(len(x)):
        total += math.sqrt((x[point] - at_x) ** 2 + (y[point] - at_y) ** 2)
    return total


@jit.helper
def _pull(x: Floats, y: Floats, at_x: float, at_y: float) -> tuple[float, float, float, float, float, float]:
    """The sum of unit vectors towards the points, how many of them lie right here, and the Hessian of the rest."""
    pull_x = pull_y = touching = xx = yy = xy = 0.0
    for point in range(len(x)):
        across, up = x[point] - at_x, y[point] - at_y
        distance = math.sqrt(across**2 + up**2)
        if distance < _TOUCHING:
            touching += 1
            continue
        inverse = 1 / distance
        across, up = across * inverse, up * inverse
        pull_x, pull_y = pull_x + across, pull_y + up
        xx, yy, xy = xx + up * up * inverse, yy + across * across * inverse, xy - across * up * inverse
    return pull_x, pull_y, touching, xx, yy, xy


@jit.helper
def _is_optimal(pull: tuple[float, float, float, float, float, float]) -> bool:
    return math.sqrt(pull[0] ** 2 + pull[1] ** 2) <= pull[2] + 1e-9
