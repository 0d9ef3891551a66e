"""Local binary patterns, at one scale and at several."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from livefuse.arrays import Floats, Integers, Pixels
from livefuse.descriptors.codes import check_picture, histogram, sign_codes
from livefuse.errors import InputError, check_choice

MAPPINGS = ("plain", "uniform", "invariant", "uniform-invariant")
_EXACT = 1 << 14  # weights in these steps multiply exactly in float32, so that a tie stays a tie


def lbp(image: Pixels, radius: float = 1, points: int = 8, mapping: str = "plain") -> Floats:
    """The share of pixels with each local binary pattern (Ojala, Pietikäinen and Mäenpää, IEEE TPAMI 24(7), 2002).

    With 8 points, `mapping` gives 256 bins for "plain", 59 for "uniform", 36 for "invariant" (to rotation), and 10 for
    "uniform-invariant". Pixels nearer to the edge than `radius` are not coded.
    """
    shares = histogram(lbp_codes(image, radius, points), 1 << points)
    return np.bincount(code_classes(points, mapping), shares).astype(np.float64)


def lbp_codes(image: Pixels, radius: float = 1, points: int = 8) -> Integers:
    """Bit p is set where point p, counted anticlockwise from the right, is at least as bright as the centre."""
    filters = _darker_neighbours(radius, points)
    codes = sign_codes(check_picture(image, filters.shape[1]), filters)
    return np.bitwise_xor(codes, np.uint16((1 << points) - 1), out=codes)


def lbp_radii(image: Pixels, radii: Sequence[float] = (1, 2, 3, 5, 8)) -> Floats:
    """Multi-scale LBP by wider rings (MSLBP1; Jia et al., Information Sciences 268, 2014): 59 uniform bins for each.

    Each point is first blurred over the gap to its neighbours on the ring.
    """
    return np.concatenate([lbp(_blurred(image, 0.3 * (radius - 1)), radius, 8, "uniform") for radius in radii])


def lbp_filtered(image: Pixels, sigmas: Sequence[float] = (0, 0.7, 1.2, 2, 3)) -> Floats:
    """Multi-scale LBP by a fixed ring on ever smoother pictures (MSLBP2; the same paper): 59 uniform bins for each."""
    return np.concatenate([lbp(_blurred(image, sigma), 1, 8, "uniform") for sigma in sigmas])


@cache
def code_classes(points: int, mapping: str) -> Integers:
    """The bin of each code. Patterns that are not uniform share the last."""
    codes = np.arange(1 << points)
    turned = np.array([(codes >> steps | codes << (points - steps)) & codes[-1] for steps in range(points)])
    uniform = np.bitwise_count(codes ^ turned[1]) <= 2
    keys = {
        "plain": codes,
        "uniform": np.where(uniform, codes, 1 << points),
        "invariant": turned.min(0),
        "uniform-invariant": np.where(uniform, np.bitwise_count(codes), points + 1),
    }
    return np.unique(keys[check_choice("mapping", mapping, MAPPINGS)], return_inverse=True)[1]


@cache
def _darker_neighbours(radius: float, points: int) -> Floats:
    """Filters that are positive where a point, interpolated bilinearly, is darker than the centre. Last point first."""
    if not (0.5 <= radius <= 32 and 2 <= points <= 16):
        raise InputError(f"LBP takes a radius from 0.5 to 32 and 2 to 16 points, not {radius:g} and {points}")
    reach = int(np.ceil(radius))
    angles = 2 * np.pi * np.arange(points)[::-1, None] / points
    offsets = np.arange(-reach, reach + 1)
    rows, columns = ((1 - np.abs(offsets - radius * place)).clip(0) for place in (-np.sin(angles), np.cos(angles)))
    filters = -np.rint(rows[:, :, None] * columns[:, None, :] * _EXACT) / _EXACT
    filters[:, reach, reach] -= filters.sum((1, 2))
    return np.asarray(filters)


def _blurred(image: Pixels, sigma: float) -> Pixels:
    return np.asarray(cv2.GaussianBlur(check_picture(image), (0, 0), sigma), np.uint8) if sigma else image
