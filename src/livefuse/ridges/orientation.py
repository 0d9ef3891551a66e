"""Which way the ridges run, from the structure tensor (Bazen and Gerez, IEEE TPAMI 24(7), 2002).

An orientation repeats every half turn, so it is kept as a complex number with twice its angle, which can be averaged.
Angles are in radians from the x axis towards the y axis, which points down.
"""

import cv2
import numpy as np

from livefuse.arrays import Complexes, Floats
from livefuse.ridges.cells import cell_products, smooth


def ridge_flow(signal: Floats) -> tuple[Complexes, Floats]:
    """Each cell's doubled orientation, whose length is its oriented gradient energy; and its whole gradient energy."""
    across, down = (
        cv2.Scharr(signal, cv2.CV_32F, 1, 0, scale=1 / 32),
        cv2.Scharr(signal, cv2.CV_32F, 0, 1, scale=1 / 32),
    )
    xx, xy, yy = cell_products(across, across), cell_products(across, down), cell_products(down, down)
    return ((yy - xx) - 2j * xy).astype(np.complex64), xx + yy


def coherence(flow: Complexes, energy: Floats, sigma: float) -> Floats:
    """From 0 where gradients point every way to 1 where they are parallel, over `sigma` cells."""
    return np.asarray(np.abs(smooth(flow, sigma)) / (smooth(energy, sigma) + np.float32(1e-3)))


def orientation(flow: Complexes, energy: Floats) -> Floats:
    """The ridges' angle in each cell. A clear cell keeps its own; a scarred or smudged one borrows from around it."""
    clear = flow * coherence(flow, energy, 0.8) ** 2
    return np.angle(smooth(clear, 1.0) + 0.35 * smooth(clear, 2.5)) / np.float32(2)
