"""The Weber local descriptor."""

from functools import cache

import cv2
import numpy as np

from livefuse import jit
from livefuse.arrays import Floats, Integers, Pixels
from livefuse.descriptors.codes import check_picture

EXCITATIONS, ORIENTATIONS = 120, 8


def wld(image: Pixels) -> Floats:
    """The shares of 8 gradient orientations by 120 levels of differential excitation (Chen et al., TPAMI 32(9), 2010).

    Excitation is the arctangent of the eight neighbours' summed difference from the centre, over the centre plus 1.
    """
    sums = cv2.boxFilter(check_picture(image, 3), cv2.CV_16U, (3, 3), normalize=False)
    counts = np.zeros((ORIENTATIONS, EXCITATIONS), np.int32)
    _count(np.ascontiguousarray(image), sums, *_tables(), counts)
    return np.asarray(counts.ravel() / counts.sum())


@cache
def _tables() -> tuple[Pixels, Pixels]:
    """The bin for each centre and 3x3 sum, and for each vertical and horizontal difference."""
    centre, total = np.ogrid[:256, : 9 * 255 + 1]
    excitation = (np.arctan((total - 9 * centre) / (centre + 1)) / np.pi + 0.5) * EXCITATIONS + 1e-9
    down, across = np.ogrid[-255:256, -255:256]
    orientation = np.rint(np.arctan2(down, across) * ORIENTATIONS / (2 * np.pi)) % ORIENTATIONS
    return excitation.astype(np.uint8), orientation.astype(np.uint8)


@jit.kernel
def _count(image: Pixels, sums: Integers, excitation: Pixels, orientation: Pixels, counts: Integers) -> None:
    for row in range(1, image.shape[0] - 1):
        above, line, below, totals = image[row - 1, 1:], image[row], image[row + 1, 1:], sums[row, 1:]
        for x in range(image.shape[1] - 2):
            down, across = np.uint32(255 + below[x] - above[x]), np.uint32(255 + line[x + 2] - line[x])
            counts[orientation[down, across], excitation[line[x + 1], totals[x]]] += 1
