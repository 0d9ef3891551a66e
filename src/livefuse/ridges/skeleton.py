"""The centre lines of ridges or valleys, and the order in which to walk along them."""

from functools import cache

import numpy as np

from livefuse import jit
from livefuse.arrays import Flags, Integers, Pixels
from livefuse.ridges.cells import CELL
from livefuse.ridges.pattern import RidgePattern

_AROUND = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))  # anticlockwise from the right


def centre_lines(pattern: RidgePattern, *, valleys: bool = False) -> Flags:
    inside = pattern.outline.repeat(CELL, 0).repeat(CELL, 1)
    return thin(inside & (pattern.waves.even < 0 if valleys else pattern.waves.even > 0))


def thin(shapes: Flags) -> Flags:
    """Lines one pixel wide, connected as the shapes were (Guo and Hall, CACM 32(3), 1989)."""
    canvas = np.pad(shapes, 1).astype(np.uint8)
    _peel(canvas.ravel(), np.flatnonzero(canvas), _steps(canvas), _removable())
    return canvas[1:-1, 1:-1] > 0


def walk(lines: Flags) -> tuple[Integers, Integers]:
    """The rows and columns of all the pixels, line after line."""
    canvas = np.pad(lines, 1).astype(np.uint8)
    starts = np.flatnonzero(canvas)
    order = np.empty_like(starts)
    _follow(canvas.ravel(), starts, _steps(canvas), order)
    return order // canvas.shape[1] - 1, order % canvas.shape[1] - 1


def _steps(canvas: Pixels) -> Integers:
    return np.array([down * canvas.shape[1] + right for down, right in _AROUND])


@cache
def _removable() -> Flags:
    """For each of the two passes and each neighbourhood, whether its centre goes."""
    on = (np.arange(256)[:, None] >> np.arange(10) % 8 & 1) > 0
    sides, corners, next_sides = on[:, 0:8:2], on[:, 1:9:2], on[:, 2:10:2]
    neighbours = np.minimum((sides | corners).sum(1), (corners | next_sides).sum(1))
    simple = ((~sides & (corners | next_sides)).sum(1) == 1) & (neighbours >= 2) & (neighbours <= 3)
    return np.array([simple & ~((on[:, at + 1] | on[:, at + 2] | ~on[:, (at + 7) % 8]) & on[:, at]) for at in (0, 4)])


@jit.kernel
def _peel(canvas: Pixels, remaining: Integers, steps: Integers, removable: Flags) -> None:
    count, idle, turn = len(remaining), 0, 0
    gone = np.empty(count, np.intp)
    while idle < 2:
        kept = removed = 0
        for place in remaining[:count]:
            around = 0
            for bit in range(8):
                around |= canvas[place + steps[bit]] << bit
            gone[removed] = remaining[kept] = place
            removed, kept = removed + removable[turn, around], kept + 1 - removable[turn, around]
        for place in gone[:removed]:
            canvas[place] = 0
        count, idle, turn = kept, 0 if removed else idle + 1, 1 - turn


@jit.kernel
def _follow(canvas: Pixels, starts: Integers, steps: Integers, order: Integers) -> None:
    count = 0
    for place in starts:
        while canvas[place]:
            canvas[place], order[count] = 0, place
            count += 1
            for step in steps:
                if canvas[place + step]:
                    place += step
                    break
