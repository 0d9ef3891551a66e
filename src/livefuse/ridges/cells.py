"""The grid on which smooth properties of a print are kept. Lengths in this package are pixels at 500 dpi."""

import cv2
import numpy as np

from livefuse import jit
from livefuse.arrays import Array, Floats

DPI = 500
CELL = 8  # about one ridge period


def cell_means(image: Array) -> Array:
    """The mean of each cell of an image whose sides are multiples of `CELL`."""
    return np.asarray(cv2.resize(image, (image.shape[1] // CELL, image.shape[0] // CELL), interpolation=cv2.INTER_AREA))


def cell_products(first: Floats, second: Floats) -> Floats:
    """`cell_means(first * second)` of two float32 images, without that product in memory."""
    means = np.zeros((first.shape[0] // CELL, first.shape[1] // CELL), np.float32)
    _add_products(first, second, means)
    return means / np.float32(CELL * CELL)


def smooth(field: Array, sigma: float) -> Array:
    """A Gaussian blur of a real or complex float32 field, with `sigma` in the field's own steps."""
    if field.dtype.kind == "c":
        planes = field.view("float32").reshape(*field.shape, 2)
        return smooth(planes, sigma).view("complex64")[..., 0]
    size = 2 * round(2.5 * sigma) + 1
    return np.asarray(cv2.GaussianBlur(field, (size, size), sigma))


@jit.kernel
def _add_products(first: Floats, second: Floats, sums: Floats) -> None:
    columns = np.zeros(first.shape[1], np.float32)
    for row in range(len(sums)):
        for y in range(CELL * row, CELL * row + CELL):
            for x in range(len(columns)):
                columns[x] += first[y, x] * second[y, x]
        for x in range(len(columns)):
            sums[row, x // CELL] += columns[x]
            columns[x] = 0
