"""A template laid out for the comparison kernels: flat records, with positions counted from its first cell."""

from typing import Any, NamedTuple

import numpy as np

from livefuse import jit
from livefuse.arrays import Array
from livefuse.finger.template import ANGLE_STEP, CLARITY_STEP, PERIOD_STEP, Template
from livefuse.ridges.cells import CELL

POINT = np.dtype([("position", "c8"), ("direction", "c8"), ("quality", "f4")], align=True)
RIDGES = np.dtype([("flow", "c8"), ("period", "f4"), ("weight", "f4")], align=True)

_STEPS = np.arange(256)
_FLOW = np.exp(2j * ANGLE_STEP * _STEPS)
_WEIGHT = np.where(_STEPS, ((CLARITY_STEP * _STEPS - 0.2) / 0.45).clip(0.05, 1), 0)  # a clarity of 0.65 is flawless


class Layout(NamedTuple):
    points: Array
    field: Array  # has a border of empty cells


def field_shape(template: Template) -> tuple[int, int]:
    return template.cells.shape[0] + 2, template.cells.shape[1] + 2


def lay_out(template: Template) -> Layout:
    points = np.zeros(len(template.minutiae.position), POINT)
    points["position"], points["direction"], points["quality"] = template.minutiae
    points["position"] -= template.origin - CELL * (1 + 1j)
    angle, period, clarity = np.moveaxis(template.cells, 2, 0)
    field = np.zeros(field_shape(template), RIDGES)
    inner = field[1:-1, 1:-1]
    inner["flow"], inner["period"], inner["weight"] = _FLOW[angle], PERIOD_STEP * period, _WEIGHT[clarity]
    return Layout(points, field)


@jit.finite_helper
def ridges_at(field: Array, position: complex) -> Any:
    """The cell under a position. Beyond the field lies its empty border."""
    row = min(max(int(position.imag) // CELL, 0), field.shape[0] - 1)
    column = min(max(int(position.real) // CELL, 0), field.shape[1] - 1)
    return field[row, column]


@jit.finite_helper
def squared(vector: complex) -> float:
    return vector.real * vector.real + vector.imag * vector.imag
