"""Where the finger is."""

import cv2
import numpy as np

from livefuse.arrays import Array, Flags, Floats, Pixels
from livefuse.ridges.cells import smooth

BLOCK = 16
_BLOCK_DEVIATION = 0.1  # Kovesi's suggested threshold, in standard deviations of the whole picture
_FAINTEST = 0.15  # of the print's strong ridges: anything fainter is the residue of an earlier touch


def block_crop(pixels: Pixels) -> Pixels:
    """The smallest rectangle around the 16x16 blocks whose grey level varies (Ghiani et al. 2017, section 4)."""
    rows, columns = pixels.shape[0] // BLOCK, pixels.shape[1] // BLOCK
    if rows == 0 or columns == 0:
        return pixels
    whole = pixels[: rows * BLOCK, : columns * BLOCK].astype(np.float32)
    mean, square = (cv2.resize(plane, (columns, rows), interpolation=cv2.INTER_AREA) for plane in (whole, whole**2))
    varied = square - mean**2 > _BLOCK_DEVIATION**2 * (square.mean() - mean.mean() ** 2)
    left, top, width, height = (BLOCK * side for side in cv2.boundingRect(varied.astype(np.uint8)))
    return pixels[top : top + height, left : left + width] if width else pixels


def touched_cells(strength: Floats) -> Flags:
    """The cells with enough contrast to hold ridges."""
    level = smooth(strength, 0.8)
    return np.asarray((strength > 0) & (level > max(1.0, _FAINTEST * float(np.quantile(level, 0.97)))))


def finger_outline(ridged: Flags) -> Flags:
    """The main patches of ridged cells, without specks and with small gaps closed."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))
    solid = cv2.morphologyEx(cv2.morphologyEx(ridged.astype(np.uint8), cv2.MORPH_CLOSE, disc), cv2.MORPH_OPEN, disc)
    _, patches, statistics, _ = cv2.connectedComponentsWithStats(solid, connectivity=4)
    areas: Array = statistics[:, cv2.CC_STAT_AREA]
    areas[0] = 0  # the background
    return np.asarray((areas > areas.max() / 4)[patches])
