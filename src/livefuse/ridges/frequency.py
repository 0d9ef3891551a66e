"""How far apart the ridges are."""

import cv2
import numpy as np

from livefuse.arrays import Floats, Pixels
from livefuse.ridges.cells import cell_means, smooth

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
    periods, weights = np.array([_strongest_wave(pixels, x, y) for y in rows for x in columns]).T
    order = periods.argsort()
    return float(periods[order][weights[order].cumsum().searchsorted(weights.sum() / 2)])


def ridge_period(enhanced: Floats, gradient_energy: Floats) -> Floats:
    """Each cell's period in pixels. A wave's slope is its height times its frequency, whatever its direction."""
    height = smooth(cell_means(enhanced * enhanced), 2.0)
    slope = np.sqrt(smooth(gradient_energy, 2.0) / (height + np.float32(1e-6)))
    # A difference between pixels measures the sine of the frequency.
    return np.asarray(2 * np.pi / np.arcsin(slope.clip(0.3, 0.95)), np.float32)


def _strongest_wave(pixels: Pixels, x: float, y: float) -> tuple[float, float]:
    """A patch's period, and a weight that favours patches where one strong wave has most of the energy."""
    patch = cv2.getRectSubPix(pixels, (_PATCH, _PATCH), (x, y), patchType=cv2.CV_32F)
    spectrum = np.square(cv2.dft((patch - cv2.mean(patch)[0]) * _TAPER, flags=cv2.DFT_COMPLEX_OUTPUT))
    energy = (spectrum[..., 0] + spectrum[..., 1]) * _EMPHASIS + np.float32(1e-3)
    column, row = cv2.minMaxLoc(cv2.blur(energy, (3, 3)))[3]
    peak = np.s_[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
    strength = float(energy[peak].sum())
    return _PATCH * strength / float((energy[peak] * _CYCLES[peak]).sum()), (
        strength / energy.sum()
    ) ** 2 * strength**0.5
