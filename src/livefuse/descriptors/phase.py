"""Local phase quantisation, and the local contrast-phase descriptor that builds on it."""

from functools import cache

import cv2
import numpy as np

from livefuse import jit
from livefuse.arrays import Flags, Floats, Integers, Pixels
from livefuse.descriptors.codes import check_picture, histogram, sign_codes
from livefuse.errors import InputError

_FREQUENCIES = np.array([1, 1j, 1 + 1j, 1 - 1j])  # x + iy, in cycles for each window
_CORRELATION = 0.9  # between neighbouring pixels, in the model that decorrelation undoes
_ANGLES = 12
_CONTRASTS = np.array([-0.3, -0.12, -0.04, 0, 0.04, 0.12, 0.3], np.float32)  # finer near 0, where most pixels lie


def lpq(image: Pixels, size: int = 3, decorrelate: bool = True) -> Floats:
    """The share of pixels with each of 256 phase codes (Ojansivu and Heikkilä, ICISP 2008).

    From the lowest bit, a code has the signs of the real and imaginary parts of four low frequencies of the window.
    """
    return histogram(sign_codes(check_picture(image, _check_size(size)), phase_filters(size, decorrelate)[::-1]), 256)


def lpq_invariant(image: Pixels, size: int = 7) -> Floats:
    """LPQ in a round window that turns with each pixel's own orientation (Ojansivu, Rahtu and Heikkilä, ICPR 2008)."""
    return histogram(_invariant_codes(image, size), 256)


def lcpd(image: Pixels, size: int = 7) -> Floats:
    """Eight levels of local contrast by 256 rotation-invariant phase codes (Gragnaniello et al., PR 48(4), 2015)."""
    phase, inner = _invariant_codes(image, size), np.s_[size // 2 : -(size // 2), size // 2 : -(size // 2)]
    smooth = cv2.GaussianBlur(image.astype(np.float32), (5, 5), 0.7)
    contrast = (cv2.Laplacian(smooth, cv2.CV_32F) / (smooth + 1))[inner]
    level = sum((contrast > edge).view(np.uint8) for edge in _CONTRASTS)
    return histogram(phase + np.uint16(256) * level, 256 * (len(_CONTRASTS) + 1))


@cache
def phase_filters(size: int, decorrelate: bool) -> Floats:
    places = _places(size).ravel()
    filters = _waves(places, _FREQUENCIES / size)
    if decorrelate:
        covariance = filters @ _CORRELATION ** np.abs(places[:, None] - places) @ filters.T
        # Symmetry makes eigenvalues equal, so a nudge settles which eigenvectors are taken; likewise for their signs.
        nudge = 1 + 1e-4 * np.arange(7, -1, -1)
        axes = np.linalg.eigh(covariance * nudge * nudge[:, None])[1][:, ::-1]
        filters = (axes * np.sign(np.sqrt(np.arange(2, 10)) @ axes)).T @ filters
    return filters.reshape(8, size, size)


def _check_size(size: int) -> int:
    if size % 2 == 0 or not 3 <= size <= 17:
        raise InputError(f"LPQ's window is odd, from 3 to 17, not {size}")
    return size


def _places(size: int) -> Floats:
    offsets = np.arange(size) - size // 2
    return np.asarray(offsets + 1j * offsets[:, None])


def _waves(places: Floats, frequencies: Floats) -> Floats:
    waves = np.exp(-2j * np.pi * (frequencies[:, None].conj() * places).real)
    return np.stack([waves.real, waves.imag], 1).reshape(-1, len(places))


def _invariant_codes(image: Pixels, size: int) -> Integers:
    disc, sines, angle_of, banks = _turning_filters(_check_size(size))
    angle = angle_of[sign_codes(check_picture(image, size), sines)]
    codes = np.empty(angle.shape, np.uint16)
    taps = np.argwhere(disc) @ np.array([image.shape[1], 1])
    _code_turned(image.astype(np.float32, order="C"), taps, size // 2, banks, angle, codes)
    return codes


@cache
def _turning_filters(size: int) -> tuple[Flags, Floats, Pixels, Floats]:
    """The window; odd filters in 8 directions; the angle that each code of theirs points to; LPQ for each angle."""
    places = _places(size)
    disc = np.abs(places) < size / 2
    directions = np.exp(1j * np.pi * np.arange(8) / 8)
    sines = (_waves(places.ravel(), directions / size)[1::2] * disc.ravel()).reshape(8, size, size)
    signs = 2 * (np.arange(256)[:, None] >> np.arange(7, -1, -1) & 1) - 1
    angle_of = np.rint(np.angle(signs @ directions) * _ANGLES / (2 * np.pi)) % _ANGLES
    turns = np.exp(2j * np.pi * np.arange(_ANGLES) / _ANGLES)
    banks = np.array([_waves(places[disc], turn * _FREQUENCIES / size).T for turn in turns])
    return disc, sines, angle_of.astype(np.uint8), (banks - banks.mean(1, keepdims=True)).astype(np.float32, order="C")


@jit.kernel
def _code_turned(image: Floats, taps: Integers, reach: int, banks: Floats, angle: Pixels, codes: Integers) -> None:
    flat, signs = image.ravel(), np.empty((codes.shape[1], 8), np.float32)
    for row in range(codes.shape[0]):
        for column in range(codes.shape[1]):
            corner, bank = row * image.shape[1] + column, np.intp(angle[row, column]) * len(taps)
            centre, sums = image[row + reach, column + reach], jit.zeros(8)  # a lane for each filter
            for tap in range(len(taps)):
                sums = jit.multiply_add(
                    sums, jit.load(banks, 8 * (bank + tap), 8), flat[np.uintp(corner + taps[tap])] - centre
                )
            jit.store(signs, 8 * column, sums)
        for column in range(codes.shape[1]):
            code = 0
            for bit in range(8):
                code |= (signs[column, bit] > 0) << bit
            codes[row, column] = code
