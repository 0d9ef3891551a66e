"""What the default fingerprint detector looks at: texture codes, counted only inside the finger's outline."""

from dataclasses import dataclass

import cv2
import numpy as np

from livefuse import jit
from livefuse.arrays import Array, Floats, Integers, Pixels
from livefuse.descriptors.skin import JOINT_BINS, joint_codes, turning_bsif_codes
from livefuse.finger.capture import Fingerprint
from livefuse.ridges.cells import CELL, DPI

PARTS = 4
BLOCKS = (*JOINT_BINS, 1 << 8, 1 << 10, *JOINT_BINS)  # the bins of each of `Skin.codes`
_FEWEST_CELLS = 60


@dataclass(frozen=True, eq=False)
class Skin:
    """The rectangle around a finger at the sensor's own resolution, and which quarter of it each pixel is in."""

    pixels: Pixels
    part: Pixels  # from 1 to `PARTS`, and 0 outside the finger
    corner: tuple[int, int]  # x, y
    scale: float  # the resolution over 500 dpi

    @classmethod
    def of(cls, fingerprint: Fingerprint) -> "Skin":
        pattern, scale = fingerprint.pattern, fingerprint.dpi / DPI
        inside = pattern.outline
        if inside.sum() < _FEWEST_CELLS:  # an unusable print, which a study scores all the same
            inside = pattern.clarity >= np.quantile(pattern.clarity, 0.6)
        left, top, width, height = cv2.boundingRect(inside.astype(np.uint8))
        x, y = int((pattern.origin.real + CELL * left) * scale), int((pattern.origin.imag + CELL * top) * scale)
        pixels = fingerprint.image.pixels[y : y + int(CELL * height * scale), x : x + int(CELL * width * scale)]
        quarters = _quarters(inside[top : top + height, left : left + width])
        return cls(np.ascontiguousarray(pixels), stretched(quarters, pixels), (x, y), scale)

    def codes(self) -> list[Integers]:
        """Joint and BSIF codes of the picture, and joint codes of the picture at half its size."""
        halved = np.asarray(cv2.resize(self.pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return [
            *joint_codes(self.pixels, 9 * self.scale),
            turning_bsif_codes(self.pixels, 3, 8),
            turning_bsif_codes(self.pixels, 5, 10),
            *joint_codes(halved, 4.5 * self.scale),
        ]


def features(fingerprint: Fingerprint) -> Floats:
    """The square roots of the codes' shares: a view of the whole finger, then one of each quarter.

    A detector learns from all five, which shows it how much skin varies and keeps it from learning size.
    """
    skin, blocks = Skin.of(fingerprint), []
    for codes, bins in zip(skin.codes(), BLOCKS, strict=True):
        counts = np.zeros((PARTS + 1, bins), np.int32)
        _count(codes, skin.part if codes.shape == skin.part.shape else stretched(skin.part, codes), counts)
        counts[0] = counts[1:].sum(0)
        blocks.append(counts / np.maximum(counts.sum(1, keepdims=True), 1))
    return np.asarray(np.sqrt(np.hstack(blocks)), np.float16)  # 20,000 prints then fit in memory


def _quarters(inside: Array) -> Pixels:
    """Four parts of equal area: the upper and the lower half, each split into left and right."""
    rows, columns = np.nonzero(inside)
    parts = np.zeros(inside.shape, np.uint8)
    for half, cells in enumerate(np.array_split(np.arange(len(rows)), 2)):
        across = cells[np.argsort(columns[cells], kind="stable")]
        parts[rows[across], columns[across]] = 1 + 2 * half + (np.arange(len(across)) >= len(across) / 2)
    return parts


def stretched(labels: Pixels, like: Array) -> Pixels:
    return np.asarray(cv2.resize(labels, like.shape[::-1], interpolation=cv2.INTER_NEAREST))


@jit.kernel
def _count(codes: Integers, part: Pixels, counts: Integers) -> None:
    for row in range(codes.shape[0]):
        for column in range(codes.shape[1]):
            if part[row, column]:
                counts[part[row, column], codes[row, column]] += 1
