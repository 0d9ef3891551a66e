"""Grey-level co-occurrence features, block by block."""

import numpy as np

from livefuse import jit
from livefuse.arrays import Floats, Integers, Pixels
from livefuse.descriptors.codes import check_picture

LEVELS = 8
FEATURES = (
    "maximum probability",
    "entropy",
    "contrast",
    "energy",
    "homogeneity",
    "inverse difference moment",
    "dissimilarity",
    "mean",
    "variance",
    "correlation",
)

_ROW, _COLUMN = np.indices((LEVELS, LEVELS)).reshape(2, -1)
_GAP = np.abs(_ROW - _COLUMN)
_MOMENTS = np.stack([_GAP**2, 1 / (1 + _GAP), 1 / (1 + _GAP**2), _GAP, _ROW, _ROW**2, _ROW * _COLUMN], 1)


def glcm(image: Pixels, block: int | None = 20) -> Floats:
    """The ten `FEATURES` (Haralick et al., IEEE SMC 3(6), 1973) of each whole block, or of the whole picture for None.

    A block's matrix is symmetric, has 8 grey levels and pairs each pixel with its right-hand neighbour.
    """
    height, width = check_picture(image, max(block or 2, 2)).shape if block is None else (block, block)
    counts = np.zeros((image.shape[0] // height, image.shape[1] // width, LEVELS, LEVELS), np.int32)
    _count(np.ascontiguousarray(check_picture(image, max(block or 2, 2))), height, width, counts)
    shares = (counts + counts.swapaxes(2, 3)).reshape(-1, LEVELS**2) / (2 * height * (width - 1))
    contrast, homogeneity, inverse_moment, dissimilarity, mean, square, product = (shares @ _MOMENTS).T
    variance = (square - mean**2).clip(0)
    correlation = np.where(variance > 1e-9, (product - mean**2) / np.maximum(variance, 1e-9), 1)
    entropy = -np.einsum("ij,ij->i", shares, np.log(shares.astype(np.float32) + np.float32(1e-30)))
    energy = np.einsum("ij,ij->i", shares, shares)
    columns = (
        shares.max(1),
        entropy,
        contrast,
        energy,
        homogeneity,
        inverse_moment,
        dissimilarity,
        mean,
        variance,
        correlation,
    )
    return np.column_stack(columns).ravel()


@jit.kernel
def _count(image: Pixels, height: int, width: int, counts: Integers) -> None:
    for row in range(counts.shape[0] * height):
        for block in range(counts.shape[1]):
            line, matrix = image[row, block * width :], counts[row // height, block]
            for x in range(width - 1):
                matrix[line[x] >> 5, line[x + 1] >> 5] += 1
