"""Finding how one print lies on the other, and which minutiae then coincide.

A pairing is an array with, for each minutia of the first print, the index of its partner in the second, or -1.
"""

import numpy as np

from livefuse import jit
from livefuse.arrays import Array, Complexes, Floats, Integers
from livefuse.finger.layout import squared

_CANDIDATES = 32
_SLACK = 7.0  # pixels by which a minutia wanders between impressions
_STRETCH = 0.12  # and the share of a distance by which skin stretches
_TURN = 0.42  # radians by which a direction may be off
_LOCAL = 45.0  # pixels over which skin moves as one piece
_REACH = 13.0  # pixels within which two minutiae can pair, once aligned


@jit.finite_helper
def candidates(likeness: Floats) -> Integers:
    """The likeliest pairs, as rows of two indices: those where one is the other's best partner."""
    rows, columns = likeness.shape
    row_best, column_best = np.empty(rows, np.float32), np.full(columns, 1e-6, np.float32)
    for row in range(rows):
        best = np.float32(1e-6)
        for column in range(columns):
            best = max(best, likeness[row, column])
            column_best[column] = max(column_best[column], likeness[row, column])
        row_best[row] = best
    pairs = np.empty((_CANDIDATES + 1, 2), np.intp)
    count = 0
    for row in range(rows):
        for column in range(columns):
            value = likeness[row, column]
            if value >= min(row_best[row], column_best[column]):
                place = count
                while place > 0 and likeness[pairs[place - 1, 0], pairs[place - 1, 1]] < value:
                    pairs[place, 0], pairs[place, 1] = pairs[place - 1, 0], pairs[place - 1, 1]
                    place -= 1
                pairs[place, 0], pairs[place, 1] = row, column
                count = min(count + 1, _CANDIDATES)
    return pairs[:count]


@jit.finite_helper
def agreement(first: Array, second: Array, pairs: Integers) -> Floats:
    """For each two candidates, from 0 to 1, how well one placement of the finger explains both."""
    x, y, to_x, to_y, cosine, sine = np.empty((6, len(pairs)), np.float32)
    for pair in range(len(pairs)):
        start, end = first[pairs[pair, 0]], second[pairs[pair, 1]]
        turn = end.direction * start.direction.conjugate()
        x[pair], y[pair], cosine[pair], sine[pair] = start.position.real, start.position.imag, turn.real, turn.imag
        to_x[pair], to_y[pair] = end.position.real, end.position.imag
    table, single = np.empty((len(pairs), len(pairs)), np.float32), np.float32
    for one in range(len(pairs)):
        for other in range(len(pairs)):  # in plain float32 and without a branch, so that it is vectorised
            real, imaginary = cosine[one] + cosine[other], sine[one] + sine[other]
            length = real * real + imaginary * imaginary
            twist = (single(4) - length) * single(1 / (1.4 * _TURN) ** 2)
            across, down, inverse = x[other] - x[one], y[other] - y[one], single(1) / np.sqrt(length + single(1e-6))
            to_across, to_down = to_x[other] - to_x[one], to_y[other] - to_y[one]
            miss_x = (across * real - down * imaginary) * inverse - to_across
            miss_y = (across * imaginary + down * real) * inverse - to_down
            span = np.sqrt(across * across + down * down)
            slack = single(_SLACK) + single(1.5 * _STRETCH) * span
            strain = (miss_x * miss_x + miss_y * miss_y) / (slack * slack)
            apart = single((span > 0) & (to_across * to_across + to_down * to_down > 0))  # no minutia pairs twice
            table[one, other] = apart * max(single(0), single(1) - strain) * max(single(0), single(1) - twist)
        table[one, one] = 1
    return table


@jit.finite_helper
def rigid_motion(first: Array, second: Array, pairing: Integers) -> tuple[complex, complex]:
    """The turn, of length 1, and then the shift that best carry the paired minutiae from one print to the other."""
    count, start, end = 0, np.complex64(0), np.complex64(0)
    for index in range(len(first)):
        if pairing[index] >= 0:
            count, start, end = count + 1, start + first[index].position, end + second[pairing[index]].position
    start, end, turn = start * np.float32(1 / count), end * np.float32(1 / count), np.complex64(0)
    for index in range(len(first)):
        if pairing[index] >= 0:
            here, there = first[index], second[pairing[index]]
            turn += (there.position - end) * (here.position - start).conjugate()
            turn += there.direction * here.direction.conjugate() * np.float32(30**2)  # as a lever of 30 pixels
    turn *= np.float32(1 / (abs(turn) + 1e-9))
    return complex(turn), complex(end - turn * start)


@jit.finite_helper
def warp(first: Array, second: Array, pairing: Integers, turn: complex, shift: complex) -> Complexes:
    """Where the first print's minutiae fall on the second: the rigid motion, plus what nearby pairs have left over."""
    x, y, right, down, total = np.zeros((5, len(first)), np.float32)
    for index in range(len(first)):
        x[index], y[index] = first[index].position.real, first[index].position.imag
    for anchor in range(len(first)):
        if pairing[anchor] < 0:
            continue
        left_over = np.complex64(second[pairing[anchor]].position - turn * first[anchor].position - shift)
        anchor_x, anchor_y = x[anchor], y[anchor]
        for index in range(len(first)):
            across, along = x[index] - anchor_x, y[index] - anchor_y
            nearness = np.float32(_LOCAL**2) / (np.float32(_LOCAL**2) + across * across + along * along)
            right[index] += nearness * nearness * left_over.real
            down[index] += nearness * nearness * left_over.imag
            total[index] += nearness * nearness
    moved = np.empty(len(first), np.complex64)
    for index in range(len(first)):
        share = 1 / (total[index] + 0.1)  # far from every pair, the rigid motion stands alone
        moved[index] = turn * first[index].position + shift + complex(right[index] * share, down[index] * share)
    return moved


@jit.finite_helper
def pair_up(first: Array, second: Array, moved: Complexes, turn: complex, pairing: Integers) -> Floats:
    """Rewrite `pairing` with the minutiae that are each other's nearest, and return how closely each fits, 0 to 1."""
    fit, rival = np.zeros(len(first), np.float32), np.zeros(len(second), np.float32)
    for index in range(len(first)):
        pairing[index] = -1
        heading = first[index].direction * turn
        for other in range(len(second)):
            miss = squared(moved[index] - second[other].position)
            if miss < _REACH**2:
                closeness = np.float32(1 - miss / _REACH**2 - squared(heading - second[other].direction) / _TURN**2 / 2)
                rival[other] = max(rival[other], closeness)
                if closeness > fit[index]:
                    fit[index], pairing[index] = closeness, other
    for index in range(len(first)):
        if pairing[index] >= 0 and fit[index] < rival[pairing[index]]:
            fit[index], pairing[index] = 0, -1
    return fit
