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
_SPAN = CELL + 2 * _RADIUS
_LANES = 4 * jit.REGISTER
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
    _filter_cells(padded, (_RIGHT * _SPAN + _DOWN) * CELL, _filters(breadth), choice, even, odd)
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
    # A cell's surroundings are copied into a strip for each sideways shift. A tap then reads whole rows in one piece.
    strips, sums = np.empty((2 * _RADIUS + 1, _SPAN, CELL), np.float32), np.empty((2, CELL * CELL), np.float32)
    for top in range(0, even.shape[0], CELL):
        for left in range(0, even.shape[1], CELL):
            chosen = choice[top // CELL, left // CELL]
            if chosen < 0:
                continue
            for row in range(_SPAN):
                for shift in range(2 * _RADIUS + 1):
                    piece = jit.load(padded, (top + row) * padded.shape[1] + left + shift, CELL)
                    jit.store(strips, (shift * _SPAN + row) * CELL, piece)
            for start in range(0, CELL * CELL, _LANES):
                centre = (_RADIUS * _SPAN + _RADIUS) * CELL + start
                even_sum = odd_sum = jit.zeros(_LANES)
                for tap in range(len(taps)):
                    ahead = jit.load(strips, centre + taps[tap], _LANES)
                    behind = jit.load(strips, centre - taps[tap], _LANES)
                    even_sum = jit.multiply_add(even_sum, jit.add(ahead, behind), filters[chosen, tap, 0])
                    odd_sum = jit.multiply_add(odd_sum, jit.subtract(ahead, behind), filters[chosen, tap, 1])
                jit.store(sums, start, even_sum)
                jit.store(sums, CELL * CELL + start, odd_sum)
            for row in range(CELL):
                jit.store(even, (top + row) * even.shape[1] + left, jit.load(sums, row * CELL, CELL))
                jit.store(odd, (top + row) * even.shape[1] + left, jit.load(sums, (CELL + row) * CELL, CELL))
