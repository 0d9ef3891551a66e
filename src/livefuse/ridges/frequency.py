"""How far apart the ridges are."""

import cv2
import numpy as np

from livefuse import jit
from livefuse.arrays import Floats, Pixels
from livefuse.ridges.cells import cell_products, smooth

_PATCH = 64
_GRID = 4
# Alternating signs move frequency 0 to the middle of the spectrum.
_TAPER = cv2.createHanningWindow((_PATCH, _PATCH), cv2.CV_32F) * (-1) ** np.indices((_PATCH, _PATCH), np.float32).sum(0)
_CYCLES = np.hypot(*np.meshgrid(*[np.fft.fftshift(np.fft.fftfreq(_PATCH, 1 / _PATCH))] * 2)).astype(np.float32)
# Shading is strongest at low frequencies, so those count less. Periods run from 26 pixels down to 3.
_EMPHASIS = _CYCLES * (_CYCLES > 2.4) * (_CYCLES < _PATCH / 3)


def usual_period(pixels: Pixels) -> float:
    """The whole print's period, from the spectra of a grid of patches. It presumes no scale."""
    rows, columns = (np.linspace(0, side, _GRID + 2, dtype=int)[1:-1] - 0.5 for side in pixels.shape)
    periods, weights = np.array([_strongest_wave(_spectrum(pixels, x, y)) for y in rows for x in columns]).T
    order = periods.argsort()
    return float(periods[order][weights[order].cumsum().searchsorted(weights.sum() / 2)])


def ridge_period(enhanced: Floats, gradient_energy: Floats) -> Floats:
    """Each cell's period in pixels. A wave's slope is its height times its frequency, whatever its direction."""
    height = smooth(cell_products(enhanced, enhanced), 2.0)
    slope = np.sqrt(smooth(gradient_energy, 2.0) / (height + np.float32(1e-6)))
    # A difference between pixels measures the sine of the frequency.
    return np.asarray(2 * np.pi / np.arcsin(slope.clip(0.3, 0.95)), np.float32)


def _spectrum(pixels: Pixels, x: float, y: float) -> Floats:
    patch = cv2.getRectSubPix(pixels, (_PATCH, _PATCH), (x, y), patchType=cv2.CV_32F)
    return np.asarray(cv2.dft((patch - cv2.mean(patch)[0]) * _TAPER, flags=cv2.DFT_COMPLEX_OUTPUT))


@jit.kernel
def _strongest_wave(spectrum: Floats) -> tuple[float, float]:
    """A patch's period, and a weight that favours patches where one strong wave has most of the energy."""
    energy = np.empty((_PATCH // 2 + 2, _PATCH), np.float32)  # the other half is this one's mirror image
    total = 0.0
    for y in range(len(energy)):
        copies = 2 if y < _PATCH // 2 else 1 if y == _PATCH // 2 else 0
        for x in range(_PATCH):
            energy[y, x] = (spectrum[y, x, 0] ** 2 + spectrum[y, x, 1] ** 2) * _EMPHASIS[y, x] + np.float32(1e-3)
            total += copies * energy[y, x]
    strength, row, column = np.float32(0), 1, 1
    for y in range(1, len(energy) - 1):
        for x in range(1, _PATCH - 1):
            around = np.float32(0)
            for near in range(y - 1, y + 2):
                around += energy[near, x - 1] + energy[near, x] + energy[near, x + 1]
            if around > strength:
                strength, row, column = around, y, x
    cycles = 0.0
    for y in range(row - 1, row + 2):
        for x in range(column - 1, column + 2):
            cycles += energy[y, x] * _CYCLES[y, x]
    return float(_PATCH * strength / cycles), float((strength / total) ** 2 * strength**0.5)
