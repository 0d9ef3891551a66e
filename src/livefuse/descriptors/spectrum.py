"""Descriptors of a picture's Fourier spectrum."""

from functools import lru_cache

import numpy as np

from livefuse.arrays import Floats, Integers, Pixels
from livefuse.descriptors.codes import check_picture

_RADII, _SPOKES, _GAPS = 60, 25, (1, 2, 3)


def power_spectrum(image: Pixels, bands: int = 32) -> Floats:
    """The log of the mean power in equal bands from 0 to half a cycle a pixel (after Coli et al., AutoID 2007)."""
    power = np.square(_magnitudes(check_picture(image, 16))) / image.size
    band, sizes = _bands(*_padded_shape(image), bands)
    return np.asarray(np.log1p(np.bincount(band, power.ravel(), bands)[:bands] / sizes))


def fourier_rings(image: Pixels) -> Floats:
    """How the log spectrum differs between circles (Wild et al. 2016, section 3.2): 180 sums over 25 directions.

    Circles have radii of 1 to 60 steps, and each is compared with those 1, 2 and 3 steps further out.
    """
    magnitudes = _magnitudes(check_picture(image, 2 * (_RADII + max(_GAPS) + 1)))
    radii = np.arange(1, _RADII + max(_GAPS) + 1)[:, None]
    spokes = radii * np.exp(1j * np.pi * (np.arange(_SPOKES) / _SPOKES - 0.5))  # the other half mirrors this one
    circles = np.log1p(magnitudes[np.rint(spokes.imag).astype(int), np.rint(spokes.real).astype(int)], dtype=np.float64)
    return np.concatenate([np.abs(circles[gap : gap + _RADII] - circles[:_RADII]).sum(1) for gap in _GAPS])


def _padded_shape(image: Pixels) -> tuple[int, int]:
    from scipy.fft import next_fast_len

    return next_fast_len(image.shape[0], real=True), next_fast_len(image.shape[1], real=True)


def _magnitudes(image: Pixels) -> Floats:
    from scipy.fft import rfft2

    return np.asarray(np.abs(rfft2(image - np.float32(image.mean()), _padded_shape(image))))


@lru_cache(16)
def _bands(height: int, width: int, bands: int) -> tuple[Integers, Integers]:
    band = (np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width)) * 2 * bands).astype(np.intp).ravel()
    return band, np.bincount(band, minlength=bands)[:bands].clip(1)
