"""What surrounds each minutia, as bits that do not depend on how the finger was placed.

Sixty-four probes lie in a disc that turns with the minutia, and each word of a cylinder has a bit for each probe. Some
words mark neighbouring minutiae by direction (Cappelli, Ferrara and Maltoni, IEEE TPAMI 32(12), 2010); the others hold
the ridges' orientation (Tico and Kuosmanen, IEEE TPAMI 25(8), 2003) in a code whose Hamming distance is the angle.
"""

import numpy as np

from livefuse import jit
from livefuse.arrays import Array, Floats
from livefuse.finger.layout import ridges_at, squared

_DIRECTIONS = 6
_ORIENTATIONS = 9
_INSIDE = _DIRECTIONS + _ORIENTATIONS  # the word that says which probes are on the finger
WORDS = _INSIDE + 1

_RADIUS = 80.0
_REACH = 16.0  # a neighbour marks the probes this near, so that a small shift changes few bits
_SPREAD = np.cos(np.radians(42))  # and likewise the directions this near
_FLOW_WEIGHT = 1.6
_LEAST_FLOW = 0.3
_PRIOR_BITS = 12.0  # a few agreeing bits are luck

_PROBES = (_RADIUS * np.sqrt((np.arange(64) + 0.5) / 64) * np.exp(2.399963j * np.arange(64))).astype(np.complex64)
_DIRECTION_AXES = np.exp(-2j * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS).astype(np.complex64)
_ORIENTATION_AXES = np.exp(-1j * np.pi * np.arange(_ORIENTATIONS) / _ORIENTATIONS).astype(np.complex64)


@jit.kernel
def describe(points: Array, field: Array, cylinders: Array) -> None:
    """Fill the zeroed `cylinders`, of shape (minutiae, `WORDS`)."""
    for index in range(len(points)):
        centre, words = points[index], cylinders[index]
        undo = centre.direction.conjugate()
        for probe in range(64):
            ridges = ridges_at(field, centre.position + _PROBES[probe] * centre.direction)
            words[_INSIDE] |= np.uint64(ridges.weight > 0) << np.uint64(probe)
            flow = ridges.flow * undo * undo
            for axis in range(_ORIENTATIONS):
                words[_DIRECTIONS + axis] |= np.uint64((flow * _ORIENTATION_AXES[axis]).real > 0) << np.uint64(probe)
        for other in range(len(points)):
            offset = (points[other].position - centre.position) * undo
            if other == index or squared(offset) > (_RADIUS + _REACH) ** 2:
                continue
            near = np.uint64(0)
            for probe in range(64):
                near |= np.uint64(squared(offset - _PROBES[probe]) < _REACH**2) << np.uint64(probe)
            for axis in range(_DIRECTIONS):
                if (points[other].direction * undo * _DIRECTION_AXES[axis]).real > _SPREAD:
                    words[axis] |= near


@jit.finite_helper
def likeness(first: Array, second: Array) -> Floats:
    """How alike each cylinder of one print is to each of the other's, from 0 to 1."""
    table, words = np.empty((len(first), len(second)), np.float32), np.empty((WORDS, len(second)), np.uint64)
    for column in range(len(second)):  # transposed, so that the loop over columns below is vectorised
        for word in range(WORDS):
            words[word, column] = second[column, word]
    single = np.float32
    for row in range(len(first)):
        for column in range(len(second)):
            inside = first[row, _INSIDE] & words[_INSIDE, column]
            turned = shared = marked = 0
            for word in range(_DIRECTIONS, _INSIDE):
                turned += jit.count_bits((first[row, word] ^ words[word, column]) & inside)
            for word in range(_DIRECTIONS):
                shared += jit.count_bits(first[row, word] & words[word, column] & inside)
                marked += jit.count_bits((first[row, word] | words[word, column]) & inside)
            probes = single(jit.count_bits(inside))
            flow = (probes - single(_FLOW_WEIGHT * 2 / _ORIENTATIONS) * single(turned)) / (probes + single(8))
            neighbours = single(0.15) + single(0.85) * single(shared) / (single(marked) + single(_PRIOR_BITS))
            table[row, column] = flow * neighbours * single(flow > _LEAST_FLOW)
    return table
