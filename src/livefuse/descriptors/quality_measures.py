"""Image quality as a sign of life."""

import numpy as np

from livefuse.arrays import Floats, Pixels
from livefuse.descriptors.ridge_signals import analysed
from livefuse.descriptors.spectrum import power_spectrum
from livefuse.ridges.cells import cell_means, smooth
from livefuse.ridges.orientation import coherence, ridge_flow

FEATURES = (
    "orientation certainty",
    "energy concentration",
    "local orientation quality",
    "continuity of orientation",
    "mean",
    "deviation",
    "local clarity, clear cells",
    "local clarity, all cells",
    "amplitude",
    "variance about the wave",
)


def quality(image: Pixels, dpi: float = 500) -> Floats:
    """The ten `FEATURES` of ridge strength, continuity and clarity (Galbally et al., FGCS 28(1), 2012)."""
    pixels, pattern = analysed(image, dpi)
    grey = pixels.astype(np.float32)
    inside = pattern.outline if pattern.outline.any() else np.ones_like(pattern.outline)
    clear = inside & (pattern.clarity >= np.median(pattern.clarity[inside]))

    bands = np.expm1(power_spectrum(pixels))[3:16] + 1e-9  # the ridges' frequencies
    bands /= bands.sum()
    flow = np.exp(2j * pattern.angle).astype(np.complex64)
    turn = np.abs(np.angle(flow * smooth(flow, 1.0).conj())) / 2

    detail = smooth(grey, 4.0) - grey
    misplaced = cell_means(((detail > 0) != (pattern.waves.even > 0)).astype(np.float32))
    wave = pattern.waves.even / (np.hypot(pattern.waves.even, pattern.waves.odd) + np.float32(1e-3))
    amplitude, power = 2 * cell_means(detail * wave), cell_means(detail * detail)
    mean, square = cell_means(grey)[inside].mean(), cell_means(grey * grey)[inside].mean()
    features = [
        coherence(*ridge_flow(grey), 1.0)[inside].mean(),
        np.log(len(bands)) + bands @ np.log(bands),
        1 - turn[inside].mean() / (np.pi / 2),
        (turn[inside] < np.radians(8)).mean(),
        mean,
        np.sqrt(max(square - mean**2, 0)),
        1 - misplaced[clear].mean(),
        1 - misplaced[inside].mean(),
        amplitude[inside].mean(),
        (power - amplitude**2 / 2)[inside].mean(),
    ]
    return np.array(features, np.float64)
