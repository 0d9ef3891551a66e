"""Codes for the fine texture of skin, which hardly change when the finger turns or its ridges run another way.

Each code joins what a few simple measurements say about one pixel, so that a pore (a bright dot on a dark ridge) and a
grain of latex (the same dot anywhere) count apart.
"""

from functools import cache

import cv2
import numpy as np

from livefuse import jit
from livefuse.arrays import Floats, Integers, Pixels
from livefuse.descriptors.binary_patterns import code_classes
from livefuse.descriptors.codes import sign_codes
from livefuse.descriptors.filter_banks import shipped_bank

_RINGS = 10  # the classes of a rotation-invariant uniform LBP(8)
JOINT_BINS = (_RINGS * _RINGS * 3, _RINGS * _RINGS * 3, _RINGS * 5 * 4 * 3)
_BORDER = 2


def joint_codes(image: Pixels, period: float) -> Integers:
    """Three codes for each pixel, of `JOINT_BINS` values. Each includes whether it is on a ridge, a flank or a valley.

    The first adds the LBP classes at radius 1 and 2. The second adds those of the signs and of the magnitudes at radius
    1 (Guo, Zhang and Zhang, IEEE TIP 19(6), 2010). The third adds the class at radius 2, curvature and slope.
    """
    window = (2 * round(0.8 * period) + 1,) * 2
    grey = image.astype(np.float32)
    height = grey - cv2.blur(grey, window)
    contrast = cv2.blur(height * height, window)
    curvature = cv2.GaussianBlur(grey, (5, 5), 1.0)
    curvature -= cv2.GaussianBlur(curvature, (7, 7), 1.5)
    codes = np.empty((len(JOINT_BINS), *image.shape), np.uint16)
    padded = cv2.copyMakeBorder(image, *[_BORDER] * 4, cv2.BORDER_REFLECT_101)
    _join(padded, height, contrast, curvature, np.float32(period / 9), code_classes(8, "uniform-invariant"), codes)
    return codes


def turning_bsif_codes(image: Pixels, size: int, bits: int) -> Integers:
    """BSIF codes for which the rows take turns at the eight rotations and reflections of the filters."""
    return sign_codes(
        np.asarray(cv2.copyMakeBorder(image, *[size // 2] * 4, cv2.BORDER_REFLECT_101)), _turned(size, bits)
    )


@cache
def _turned(size: int, bits: int) -> Floats:
    bank = shipped_bank(size, bits)
    return np.array([np.rot90(side, turns, (1, 2)) for side in (bank, bank[:, ::-1]) for turns in range(4)])


@jit.helper
def _ring(padded: Pixels, row: int, radius: int, signs: Pixels, magnitudes: Pixels) -> None:
    """For one row, the LBP codes of the square ring: of its signs, and of which differences exceed their mean."""
    width = len(signs)
    centre = padded[row + _BORDER, _BORDER:]
    total = np.zeros(width, np.int16)
    signs[:], magnitudes[:] = 0, 0
    for stage in range(2):
        for down, right in ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)):
            around = padded[row + _BORDER + radius * down, _BORDER + radius * right :]
            for x in range(width):
                difference = np.int16(around[x]) - np.int16(centre[x])
                if stage == 0:
                    signs[x] = 2 * signs[x] + (difference > 0)
                    total[x] += abs(difference)
                else:
                    magnitudes[x] = 2 * magnitudes[x] + (np.int16(8 * abs(difference)) > total[x])


@jit.kernel
def _join(
    padded: Pixels,
    height: Floats,
    contrast: Floats,
    curvature: Floats,
    scale: np.float32,
    classes: Integers,
    codes: Integers,
) -> None:
    width = height.shape[1]
    near, magnitudes, far, unused, levels, shapes = np.empty((6, width), np.uint8)
    single = np.float32
    for row in range(height.shape[0]):
        _ring(padded, row, 1, near, magnitudes)
        _ring(padded, row, 2, far, unused)
        above, beside, below = padded[row + 1, 2:], padded[row + 2, 1:], padded[row + 3, 2:]
        for x in range(width):
            inverse = single(1) / (np.sqrt(max(contrast[row, x], single(0))) + single(1))
            level, bend = height[row, x] * inverse, curvature[row, x] * inverse
            across, down = single(beside[x + 2]) - single(beside[x]), single(below[x]) - single(above[x])
            slope = np.sqrt(across * across + down * down) * inverse * scale
            levels[x] = (level > single(-0.5)) + (level > single(0.5))
            bends = (bend > single(-0.2)) + (bend > single(-0.05)) + (bend > single(0.05)) + (bend > single(0.2))
            shapes[x] = 4 * bends + (slope > single(0.3)) + (slope > single(0.7)) + (slope > single(1.2))
        for x in range(width):
            inner, outer = classes[near[x]], classes[far[x]]
            codes[0, row, x] = (inner * _RINGS + outer) * 3 + levels[x]
            codes[1, row, x] = (inner * _RINGS + classes[magnitudes[x]]) * 3 + levels[x]
            codes[2, row, x] = (outer * 20 + shapes[x]) * 3 + levels[x]
