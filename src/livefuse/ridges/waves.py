"""Ridges as waves: a complex Gabor filter, tuned cell by cell (Hong, Wan and Jain, IEEE TPAMI 20(8), 1998).

The real part of the response is the enhanced print. Its phase counts ridges, and its length says how well the picture
agrees with a clean wave of that orientation and period.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from livefuse import jit
from livefuse.arrays import Flags, Floats, Integers
from livefuse.ridges.cells import CELL

PERIODS = np.geomspace(5, 15, 13)  # from a child's ridges to a large thumb's
_ANGLES = 48
_RADIUS = 8
_ALONG = 3.7  # the envelope's sigma along the ridge, in pixels: bridges pores and creases

# One half of a disc: the even filter is symmetric and the odd one antisymmetric, so each tap serves two pixels.
_DOWN, _RIGHT = np.array(
    [
        (down, right)
        for down in range(_RADIUS + 1)
        for right in range(-_RADIUS, _RADIUS + 1)
        if (down, right) >= (0, 0) and down**2 + right**2 <= _RADIUS**2
    ]
).T


class Waves(NamedTuple):
    even: Floats
    odd: Floats
    angle: Floats  # for each cell, the ridge angle of the filter that was used, from 0 to pi


def ridge_waves(signal: Floats, angle: Floats, period: Floats, mask: Flags, *, breadth: float) -> Waves:
    """Filter the cells of `mask`, each for its own ridge angle and period. The other cells are 0.

    `breadth` is the envelope's sigma across the ridges, in periods. A narrow one lets other periods through as well.
    """
    turn = np.rint(angle * (_ANGLES / np.pi)).astype(np.intp) % _ANGLES
    scale = np.searchsorted(np.sqrt(PERIODS[1:] * PERIODS[:-1]), period)
    padded = np.pad(signal.astype(np.float32, copy=False), _RADIUS)
    even, odd = np.zeros((2, *signal.shape), np.float32)
    choice = np.where(mask, scale * _ANGLES + turn, -1)
    _filter_cells(padded, _DOWN * padded.shape[1] + _RIGHT, _filters(breadth), choice, even, odd)
    return Waves(even, odd, (turn * (np.pi / _ANGLES)).astype(np.float32))


@cache
def _filters(breadth: float) -> Floats:
    """(period x angle, tap, even or odd), scaled so that a matching wave keeps its amplitude."""
    angle = (np.arange(_ANGLES) * np.pi / _ANGLES)[None, :, None]
    period = PERIODS[:, None, None]
    along = _RIGHT * np.cos(angle) + _DOWN * np.sin(angle)
    across = _DOWN * np.cos(angle) - _RIGHT * np.sin(angle)
    envelope = np.exp(-0.5 * ((along / _ALONG) ** 2 + (across / (breadth * period)) ** 2))
    envelope[..., 0] /= 2  # the centre is its own mirror image
    envelope /= envelope.sum(-1, keepdims=True)
    wave = envelope * np.exp(-2j * np.pi * across / period)
    even = wave.real - envelope * wave.real.sum(-1, keepdims=True)
    return np.stack([even, wave.imag], -1).reshape(-1, len(_DOWN), 2).astype(np.float32)


@jit.kernel
def _filter_cells(padded: Floats, taps: Integers, filters: Floats, choice: Integers, even: Floats, odd: Floats) -> None:
    stride, width = padded.shape[1], even.shape[1]
    for row in range(0, even.shape[0], 2):  # two rows at once give the processor four independent sums
        for column in range(0, width, CELL):
            chosen = choice[row // CELL, column // CELL]
            if chosen < 0:
                continue
            centre = (row + _RADIUS) * stride + column + _RADIUS
            upper_even = upper_odd = lower_even = lower_odd = jit.zeros(CELL)
            for tap in range(len(taps)):
                ahead, behind = centre + taps[tap], centre - taps[tap]
                cosine, sine = filters[chosen, tap, 0], filters[chosen, tap, 1]
                one, other = jit.load(padded, ahead, CELL), jit.load(padded, behind, CELL)
                upper_even = jit.multiply_add(upper_even, jit.add(one, other), cosine)
                upper_odd = jit.multiply_add(upper_odd, jit.subtract(one, other), sine)
                one, other = jit.load(padded, ahead + stride, CELL), jit.load(padded, behind + stride, CELL)
                lower_even = jit.multiply_add(lower_even, jit.add(one, other), cosine)
                lower_odd = jit.multiply_add(lower_odd, jit.subtract(one, other), sine)
            jit.store(even, row * width + column, upper_even)
            jit.store(odd, row * width + column, upper_odd)
            jit.store(even, (row + 1) * width + column, lower_even)
            jit.store(odd, (row + 1) * width + column, lower_odd)
