"""Descriptors of the grey levels met on a walk along the ridges or the valleys."""

import cv2
import numpy as np
import pywt

from livefuse.arrays import Floats, Integers, Pixels
from livefuse.descriptors.codes import check_picture
from livefuse.descriptors.wavelets import split
from livefuse.ridges.contrast import standard_scale
from livefuse.ridges.pattern import RidgePattern, ridge_pattern
from livefuse.ridges.skeleton import centre_lines, walk

_LEVELS = 7
_PORE_HEIGHT = 0.2  # of the contrast between ridges and valleys
_PORE_SPACINGS = (11, 33)  # pixels at 500 dpi


def ridge_wavelet(image: Pixels, dpi: float = 500) -> Floats:
    """The mean size and deviation of each of seven wavelet levels of the ridges' signal (Tan and Schuckers, 2006)."""
    return _levels(_signal(*analysed(image, dpi))[0])


def valley_wavelet(image: Pixels, dpi: float = 500) -> Floats:
    """The same along the valleys, where a spoof leaves noise (Tan and Schuckers, J. Electronic Imaging 17(1), 2008)."""
    return _levels(_signal(*analysed(image, dpi), valleys=True)[0])


def pores(image: Pixels, dpi: float = 500) -> Floats:
    """The number of pores and their mean distance to the nearest other (Marcialis, Roli and Tidu, ICPR 2010).

    Both are given for squares of 100 and 160 pixels about the middle of the print, and for all of it.
    """
    from scipy.spatial import KDTree

    grey, pattern = analysed(image, dpi)
    signal, places = _signal(grey, pattern)
    found = places[find_pores(signal, 2 * float(grey.std()))]
    features: list[float] = []
    for side in (100, 160, np.inf):
        near = found[np.abs(found - places.mean(0)).max(1) <= side / 2]
        features += [len(near), KDTree(near).query(near, [2])[0].mean() if len(near) > 1 else 0]
    return np.array(features, np.float64)


def perspiration_morphology(image: Pixels, dpi: float = 500) -> Floats:
    """Residual noise, seven first-order statistics and six marks of sweat (Marasco and Sansone, PRL 33(9), 2012)."""
    grey, pattern = analysed(image, dpi)
    shares = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel().astype(np.float64) / grey.size
    mean = shares @ np.arange(256)
    variance, third, fourth = (shares @ (np.arange(256) - mean) ** power for power in (2, 3, 4))
    deviation = np.sqrt(variance) + 1e-9
    first_order = [
        shares @ shares,
        -shares @ np.log2(shares + 1e-30),
        np.searchsorted(shares.cumsum(), 0.5),
        variance,
        third / deviation**3,
        fourth / deviation**4,
        deviation / (mean + 1),
    ]
    noise = np.sqrt(np.mean([np.square(band, dtype=np.float64).mean() for band in split(grey.astype("f4"), "db4")[1]]))
    signal = _signal(grey, pattern)[0]
    power, frequency = np.abs(np.fft.rfft(signal - signal.mean())) ** 2, np.fft.rfftfreq(len(signal))
    at_pore_spacing = power[(frequency >= 1 / _PORE_SPACINGS[1]) & (frequency <= 1 / _PORE_SPACINGS[0])].sum()
    sweat = [
        at_pore_spacing / (power.sum() + 1e-9),
        len(find_pores(signal, 2 * float(deviation))) / len(signal),
        np.abs(np.diff(signal)).mean(),
        signal.std(),
        shares[150:254].sum() / (shares[1:150].sum() + 1e-3),
        shares[246:].sum() / (shares[1:246].sum() + 1e-3),
    ]
    return np.array([noise, *first_order, *sweat], np.float64)


def find_pores(signal: Floats, contrast: float) -> Integers:
    """The places where a ridge's signal has a bright peak that is over within two pixels on either side."""
    before, rise, middle, fall, after = (signal[step : len(signal) - 4 + step] for step in range(5))
    return 2 + np.flatnonzero(
        (middle > rise) & (middle >= fall) & (middle - np.maximum(before, after) > _PORE_HEIGHT * contrast)
    )


def analysed(image: Pixels, dpi: float) -> tuple[Pixels, RidgePattern]:
    """A print's ridge pattern, and its grey levels on the same grid."""
    pattern = ridge_pattern(check_picture(image, 32), dpi)
    (height, width), x, y = pattern.waves.even.shape, int(pattern.origin.real), int(pattern.origin.imag)
    return standard_scale(image, dpi)[y : y + height, x : x + width], pattern


def _signal(grey: Pixels, pattern: RidgePattern, *, valleys: bool = False) -> tuple[Floats, Floats]:
    """The grey levels and their places. A picture with next to no ridges gives a flat signal."""
    rows, columns = walk(centre_lines(pattern, valleys=valleys))
    if len(rows) < 1 << _LEVELS:
        return np.zeros(1 << _LEVELS), np.zeros((1 << _LEVELS, 2))
    return grey[rows, columns].astype(np.float64), np.column_stack([columns, rows]).astype(np.float64)


def _levels(signal: Floats) -> Floats:
    features = []
    for _ in range(_LEVELS):
        signal, detail = pywt.dwt(signal, "db4", "periodization")
        features += [np.abs(detail).mean(), detail.std()]
    return np.array(features)
