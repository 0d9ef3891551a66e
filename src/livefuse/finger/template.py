"""What is kept of a print. It cannot be turned back into the picture, and owes nothing to how prints are compared."""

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


@dataclass(frozen=True, eq=False)
class Template:
    """Minutiae, and for each 8x8 cell the ridges' angle, period and clarity in the steps above.

    A clarity of 0 is outside the finger, and a period of 0 is unknown. The first cell's corner is at `origin`.
    """

    minutiae: Minutiae
    cells: Pixels
    origin: complex

    @classmethod
    def from_pattern(cls, pattern: RidgePattern, minutiae: Minutiae) -> "Template":
        planes = (
            np.rint(pattern.angle / ANGLE_STEP) % 256,
            np.rint(pattern.period / PERIOD_STEP).clip(1, 255),
            np.rint(pattern.clarity / CLARITY_STEP).clip(1, 255),
        )
        cells = (np.stack(planes, -1) * pattern.outline[..., None]).astype(np.uint8)
        left, top, width, height = cv2.boundingRect(pattern.outline.astype(np.uint8))
        origin = pattern.origin + CELL * complex(left, top)
        return cls(minutiae, cells[top : top + height, left : left + width].copy(), origin)

    @property
    def quality(self) -> float:
        """From 0 to 1. It rises with the number of sound minutiae and with the area of clear ridges."""
        clear_cells = np.count_nonzero(self.cells[..., 2] * CLARITY_STEP > 0.55)
        return float(np.sqrt(np.tanh(np.square(self.minutiae.quality).sum() / 16) * np.tanh(clear_cells / 700)))

    def to_bytes(self) -> bytes:
        position, direction, quality = self.minutiae
        columns: Array = np.stack([position.real, position.imag, direction.real, direction.imag, quality], 1)
        metadata = {"origin": [self.origin.real, self.origin.imag]}
        return Model(KIND, metadata, {"minutiae": columns.astype(np.float32), "cells": self.cells}).to_bytes()

    @classmethod
    def from_bytes(cls, content: bytes, name: str = "bytes") -> "Template":
        model = Model.from_bytes(content, KIND, name)
        x, y, right, down, quality = model.arrays["minutiae"].T
        minutiae = Minutiae(x + 1j * y, right + 1j * down, quality)
        return cls(minutiae, model.arrays["cells"], complex(*model.metadata["origin"]))
