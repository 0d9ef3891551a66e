"""Bringing any capture to one scale and one contrast."""

import cv2
import numpy as np

from livefuse.arrays import Floats, Pixels
from livefuse.ridges.cells import CELL, DPI, cell_means, smooth

_NOISE = 2.0  # grey levels: weaker variation is not amplified into ridges
_STEP = 3.0  # shading that changes by this many ridge heights from cell to cell is an edge, such as the sensor's frame


def standard_scale(pixels: Pixels, dpi: float) -> Pixels:
    """Resample to 500 dpi, and extend the right and bottom edges to whole cells."""
    if dpi != DPI:
        method = cv2.INTER_AREA if dpi > 1.5 * DPI else cv2.INTER_CUBIC
        pixels = np.asarray(cv2.resize(pixels, None, fx=DPI / dpi, fy=DPI / dpi, interpolation=method))
    height, width = pixels.shape
    return np.asarray(cv2.copyMakeBorder(pixels, 0, -height % CELL, 0, -width % CELL, cv2.BORDER_REPLICATE))


def without_margins(pixels: Pixels) -> tuple[Pixels, complex]:
    """The whole cells around everything that has any contrast, and where their corner lies."""
    busy = cell_means(cv2.absdiff(pixels, cv2.blur(pixels, (9, 9))))
    marked = cv2.medianBlur((busy > max(1, busy.max() // 20)).astype(np.uint8), 3)
    left, top, width, height = (CELL * side for side in cv2.boundingRect(cv2.dilate(marked, np.ones((5, 5)))))
    return (pixels[top : top + height, left : left + width], complex(left, top)) if width else (pixels, 0j)


def ridge_signal(pixels: Pixels, period: float) -> tuple[Floats, Floats]:
    """The picture without its shading, dark ridges positive at about unit strength; and each cell's raw strength."""
    grey = pixels.astype(np.float32)
    detail = cv2.blur(cv2.blur(grey, (9, 9)), (9, 9))
    shade = cell_means(detail)
    detail -= smooth(grey, period / 8)  # drops pores and grain
    power = np.square(detail, out=grey)
    strength = np.sqrt(cell_means(power))
    slope = np.hypot(*(cv2.Sobel(shade, cv2.CV_32F, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1))))
    level = cv2.blur(power, (15, 15))
    level += _NOISE**2
    detail /= np.sqrt(level, out=level)
    return detail, strength * (slope < _STEP * smooth(strength, 1.0))
