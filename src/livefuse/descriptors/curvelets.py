"""Curvelet signatures (Nikam and Agarwal, ICMLC 2008), on a transform by wrapping (Candès et al., MMS 5(3), 2006)."""

from functools import lru_cache

import cv2
import numpy as np

from livefuse.arrays import Complexes, Floats, Integers, Pixels
from livefuse.descriptors.codes import check_picture
from livefuse.descriptors.cooccurrence import glcm

WEDGES = 16
_STEP = 32  # sides are padded to multiples of this, which are quick to transform and share their windows


def curvelet_energy(image: Pixels) -> Floats:
    """The logs of the mean and of the variance of the coefficients' size, in each of the 18 bands."""
    return np.log1p([(size.mean(dtype=np.float64), size.var(dtype=np.float64)) for size in _sizes(image)]).ravel()


def curvelet_cooccurrence(image: Pixels) -> Floats:
    """Ten co-occurrence features of the coefficients' size, in each of the 18 bands. White is four times the mean."""
    greys = (cv2.convertScaleAbs(size, alpha=64 / (float(size.mean()) + 1e-6)) for size in _sizes(image))
    return np.concatenate([glcm(np.asarray(grey, np.uint8), None) for grey in greys])


def curvelet_bands(image: Pixels) -> list[Complexes]:
    """A coarse band, 16 wedges and a fine band, whose energies add up to that of the picture less its mean."""
    from scipy.fft import fft2, ifft2

    height, width = (side + -side % _STEP for side in check_picture(image, _STEP).shape)
    spectrum = fft2(image - np.float32(image.mean()), (height, width), norm="ortho")
    windows = _windows(height, width)
    return [ifft2(spectrum.take(places) * window, norm="ortho", overwrite_x=True) for places, window in windows]


def _sizes(image: Pixels) -> list[Floats]:
    return [np.abs(band) for band in curvelet_bands(image)]


@lru_cache(16)
def _windows(height: int, width: int) -> list[tuple[Integers, Floats]]:
    """For each band, the smallest rectangle of the spectrum that holds its window, and the window there."""
    from scipy.fft import next_fast_len

    down, across = np.ix_(*(np.fft.fftshift(np.fft.fftfreq(side)).astype(np.float32) for side in (height, width)))
    coarse, below_fine = (
        _fading(np.abs(down) / edge - 1) * _fading(np.abs(across) / edge - 1) for edge in (1 / 12, 1 / 6)
    )
    middle, turn = np.sqrt(below_fine**2 - coarse**2), np.arctan2(down, across) * WEDGES / (2 * np.pi)
    # A frequency is shared by the two wedges around it, so two fadings serve all sixteen.
    past = turn - np.floor(turn)
    earlier, falling, rising = (
        np.floor(turn).astype(np.int8) % WEDGES,
        middle * _fading(past),
        middle * _fading(1 - past),
    )
    wedges = (falling * (earlier == wedge) + rising * (earlier == (wedge - 1) % WEDGES) for wedge in range(WEDGES))
    places = np.fft.fftshift(np.arange(height * width).reshape(height, width))
    windows: list[tuple[Integers, Floats]] = []
    for window in (coarse, *wedges, np.sqrt(1 - below_fine**2)):
        used = (np.flatnonzero(window.any(1 - axis)) for axis in (0, 1))
        box = np.ix_(
            *(
                np.arange(span[0], span[0] + min(next_fast_len(len(span)), side)) % side
                for span, side in zip(used, window.shape, strict=True)
            )
        )
        windows.append((places[box], window[box].astype(np.float32)))
    return windows


def _fading(distance: Floats) -> Floats:
    """From 1 at 0 to 0 at 1, such that the squares of a fading window and of its rising neighbour add up to 1."""
    return np.where(distance < 1, np.cos(np.pi / 2 * np.sin(np.pi / 2 * distance.clip(0, 1)) ** 2), 0)
