"""Local binary patterns on three orthogonal planes."""

from collections.abc import Sequence

import numpy as np

from livefuse import jit
from livefuse.arrays import Floats, Integers, Pixels
from livefuse.descriptors.binary_patterns import code_classes
from livefuse.descriptors.codes import histogram
from livefuse.errors import InputError

_EXACT = 1 << 14


def lbp_top(volume: Pixels, time_radii: Sequence[int] = (1, 2, 3)) -> Floats:
    """Uniform LBP(8) shares of a (time, height, width) clip (Zhao and Pietikäinen, IEEE TPAMI 29(6), 2007).

    There are 59 for the XY plane, then as many for XT and for YT at each time radius. The radius in space is 1.
    """
    if volume.ndim != 3 or volume.dtype != np.uint8 or min(volume.shape[1:]) < 3 or min(time_radii) < 1:
        raise InputError("LBP-TOP takes a uint8 array of shape (time, height, width), and time radii from 1")
    if len(volume) <= 2 * max(time_radii):
        raise InputError(f"LBP-TOP needs video, of at least {2 * max(time_radii) + 1} frames")
    grey = volume.astype(np.float32, order="C").ravel()
    _, height, width = volume.shape
    planes = [(1, 1, width, 1)] + [
        (along, radius, height * width, radius) for radius in time_radii for along in (1, width)
    ]
    features = []
    for along, radius, down, reach in planes:
        codes = np.zeros(volume.shape, np.uint8)
        _code(grey, *_ring(along, down, radius), reach * down + along, codes.ravel())
        margin = 0 if down == width else reach
        inner = codes[margin : len(codes) - margin, 1:-1, 1:-1]
        features.append(np.bincount(code_classes(8, "uniform"), histogram(inner, 256)))
    return np.concatenate(features, dtype=np.float64)


def _ring(along: int, down: int, radius: int) -> tuple[Integers, Floats]:
    """For each of 8 points on an ellipse, the steps to the four voxels around it, and their bilinear weights."""
    angles = np.pi * np.arange(8) / 4
    x, y = np.cos(angles).round(9)[:, None], -radius * np.sin(angles).round(9)[:, None]
    columns = np.hstack([np.floor(x), np.ceil(x)] * 2)
    rows = np.hstack([np.floor(y)] * 2 + [np.ceil(y)] * 2)
    weights = np.hstack([1 - x % 1, x % 1] * 2) * np.hstack([1 - y % 1] * 2 + [y % 1] * 2)
    return (columns * along + rows * down).astype(np.intp), (np.rint(weights * _EXACT) / _EXACT).astype(np.float32)


@jit.kernel
def _code(grey: Floats, steps: Integers, weights: Floats, margin: int, codes: Pixels) -> None:
    for start in range(margin, len(grey) - margin, 4096):  # a stretch at a time, which stays in cache for all 8 points
        centre, own = grey[start : min(start + 4096, len(grey) - margin)], codes[start:]
        for point in range(8):
            first, second = grey[start + steps[point, 0] :], grey[start + steps[point, 1] :]
            third, fourth = grey[start + steps[point, 2] :], grey[start + steps[point, 3] :]
            one, two, three, four = weights[point]
            bit = np.uint8(1 << point)
            for x in range(len(centre)):
                upper = one * (first[x] - centre[x]) + two * (second[x] - centre[x])
                lower = three * (third[x] - centre[x]) + four * (fourth[x] - centre[x])
                own[x] |= bit if upper + lower >= 0 else np.uint8(0)
