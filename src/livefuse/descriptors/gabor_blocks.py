"""Gabor responses, block by block."""

from functools import cache

import cv2
import numpy as np

from livefuse.arrays import Floats, Pixels
from livefuse.descriptors.codes import check_picture

FREQUENCY = 0.1  # cycles for each pixel
SIGMA = 4.0
REACH = 10


def gabor(image: Pixels, block: int = 20) -> Floats:
    """For 0, 45, 90 and 135 degrees, each whole block's mean response and its deviation (Wild et al. 2016, eq. 7)."""
    rows, columns = (side // block for side in check_picture(image, block).shape)
    grey = image.astype(np.float32)
    flat, wave, cosine, sine = _factors()
    # A round envelope splits into a row and a column filter, and cos(a + b) into two products of such.
    even, odd = cv2.sepFilter2D(grey, -1, cosine, cosine), cv2.sepFilter2D(grey, -1, sine, sine)
    rising = even + odd
    even -= odd
    features = []
    for response in (cv2.sepFilter2D(grey, -1, flat, wave), even, cv2.sepFilter2D(grey, -1, wave, flat), rising):
        bands = response[: rows * block, : columns * block].reshape(rows, block, -1)
        sums = bands.sum(1), np.einsum("ijk,ijk->ik", bands, bands)
        mean, square = (total.reshape(rows, columns, block).sum(2, dtype=np.float64) / block**2 for total in sums)
        features.append(np.stack([mean, np.sqrt((square - mean**2).clip(0))], -1))
    return np.ravel(features)


@cache
def _factors() -> Floats:
    offsets = np.arange(-REACH, REACH + 1)
    phase = 2 * np.pi * FREQUENCY * offsets
    envelope = np.exp(-0.5 * (offsets / SIGMA) ** 2) / (np.sqrt(2 * np.pi) * SIGMA)
    waves = [np.ones_like(phase), np.cos(phase), np.cos(phase / np.sqrt(2)), np.sin(phase / np.sqrt(2))]
    return np.asarray(envelope * waves, np.float32)
