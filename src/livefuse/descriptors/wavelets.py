"""Wavelet signatures of a whole picture."""

import numpy as np
import pywt

from livefuse.arrays import Floats, Pixels
from livefuse.descriptors.codes import check_picture
from livefuse.errors import check_choice

WAVELETS = ("haar", "db4", "bior2.2")
_LEVELS = 4


def wavelet_energy(image: Pixels, wavelet: str = "haar") -> Floats:
    """The log energy of the 12 detail bands of four levels, finest first (Nikam and Agarwal, ICETET 2008).

    The paper's wavelets are "haar", "db4" and "bior2.2"; any that PyWavelets names will do.
    """
    check_choice("wavelet", wavelet, pywt.wavelist(kind="discrete"))
    smooth, energies = check_picture(image, 1 << _LEVELS).astype(np.float32), []
    for _ in range(_LEVELS):
        smooth, details = split(smooth, wavelet)
        energies += [np.einsum("ij,ij->", band, band, dtype=np.float64) / band.size for band in details]
    return np.log1p(energies)


def split(picture: Floats, wavelet: str) -> tuple[Floats, tuple[Floats, Floats, Floats]]:
    """One level of `pywt.dwt2`. That filters down the columns slowly, so here they are turned into rows first."""
    halves = (np.ascontiguousarray(half.T) for half in pywt.dwt(picture, wavelet, "periodization"))
    (smooth, horizontal), (vertical, diagonal) = (pywt.dwt(half, wavelet, "periodization") for half in halves)
    return np.ascontiguousarray(smooth.T), (horizontal.T, vertical.T, diagonal.T)
