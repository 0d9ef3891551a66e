"""What is kept of a print. It holds no picture, and owes nothing to how prints are compared."""

from dataclasses import dataclass

import cv2
import numpy as np

from livefuse.arrays import Array, Pixels
from livefuse.finger.minutiae import Minutiae
from livefuse.io.models import Model
from livefuse.ridges.cells import CELL
from livefuse.ridges.pattern import RidgePattern

KIND = "fingerprint template"
ANGLE_STEP = np.pi / 256
PERIOD_STEP = 1 / 12
CLARITY_STEP = 1 / 255
_BEYOND_HULL = 2  # cells


@dataclass(frozen=True, eq=False)
class Template:
    """Minutiae, and for each 8x8 cell the ridges' angle, period and clarity in the steps above.

    A clarity of 0 is outside the finger, and a period of 0 is unknown. The first cell's corner is at `origin`.
    """

    minutiae: Minutiae
    cells: Pixels
    origin: complex
    size: tuple[int, int]  # the width and height of the picture, at 500 dpi

    @classmethod
    def from_pattern(cls, pattern: RidgePattern, minutiae: Minutiae, size: tuple[int, int]) -> "Template":
        planes = (
            np.rint(pattern.angle / ANGLE_STEP) % 256,
            np.rint(pattern.period / PERIOD_STEP).clip(1, 255),
            np.rint(pattern.clarity / CLARITY_STEP).clip(1, 255),
        )
        cells = (np.stack(planes, -1) * pattern.outline[..., None]).astype(np.uint8)
        left, top, width, height = cv2.boundingRect(pattern.outline.astype(np.uint8))
        origin = pattern.origin + CELL * complex(left, top)
        return cls(minutiae, cells[top : top + height, left : left + width].copy(), origin, size)

    @classmethod
    def from_minutiae(cls, minutiae: Minutiae, size: tuple[int, int]) -> "Template":
        """For another vendor's record. The finger is taken to be their hull, and its ridges to run as they point."""
        position = minutiae.position
        origin = complex(position.real.min(), position.imag.min()) - _BEYOND_HULL * CELL * (1 + 1j)
        places = (position - origin) / CELL
        corners = np.column_stack([places.real, places.imag]).astype(np.int32)
        hull = np.zeros(corners.max(0)[::-1] + _BEYOND_HULL + 1, np.uint8)
        cv2.fillConvexPoly(hull, cv2.convexHull(corners), 1)
        hull = cv2.dilate(hull, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * _BEYOND_HULL + 1,) * 2))
        rows, columns = np.indices(hull.shape) + 0.5
        distance = np.abs((columns + 1j * rows)[..., None] - places)
        angle = np.angle((minutiae.direction**2 / (1 + distance**2) ** 2).sum(-1)) / 2
        clarity = 0.6 - 0.03 * distance.min(-1).clip(max=8)
        planes = np.rint(angle / ANGLE_STEP) % 256, np.zeros(hull.shape), np.rint(clarity / CLARITY_STEP)
        return cls(minutiae, (np.stack(planes, -1) * hull[..., None]).astype(np.uint8), origin, size)

    @property
    def is_from_picture(self) -> bool:
        return bool(self.cells[..., 1].any())

    @property
    def quality(self) -> float:
        """From 0 to 1. It rises with the number of sound minutiae and with the area of clear ridges."""
        clear_cells = np.count_nonzero(self.cells[..., 2] * CLARITY_STEP > 0.4)
        return float(np.sqrt(np.tanh(np.square(self.minutiae.quality).sum() / 16) * np.tanh(clear_cells / 800)))

    def to_bytes(self) -> bytes:
        position, direction, quality = self.minutiae
        columns: Array = np.stack([position.real, position.imag, direction.real, direction.imag, quality], 1)
        metadata = {"origin": [self.origin.real, self.origin.imag], "size": self.size}
        return Model(KIND, metadata, {"minutiae": columns.astype(np.float32), "cells": self.cells}).to_bytes()

    @classmethod
    def from_bytes(cls, content: bytes, name: str = "bytes") -> "Template":
        model = Model.from_bytes(content, KIND, name)
        x, y, right, down, quality = model.arrays["minutiae"].T
        minutiae = Minutiae(x + 1j * y, right + 1j * down, quality)
        return cls(minutiae, model.arrays["cells"], complex(*model.metadata["origin"]), tuple(model.metadata["size"]))
