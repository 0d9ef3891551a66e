"""Descriptors: a 2-D uint8 array in, a vector out."""

from collections.abc import Callable

from livefuse.arrays import Floats
from livefuse.descriptors.binary_patterns import lbp, lbp_filtered, lbp_radii
from livefuse.descriptors.combined import gabor_glcm_fourier
from livefuse.descriptors.cooccurrence import glcm
from livefuse.descriptors.curvelets import curvelet_cooccurrence, curvelet_energy
from livefuse.descriptors.gabor_blocks import gabor
from livefuse.descriptors.phase import lcpd, lpq, lpq_invariant
from livefuse.descriptors.quality_measures import quality
from livefuse.descriptors.ridge_signals import perspiration_morphology, pores, ridge_wavelet, valley_wavelet
from livefuse.descriptors.spectrum import fourier_rings, power_spectrum
from livefuse.descriptors.statistical import bsif
from livefuse.descriptors.three_planes import lbp_top
from livefuse.descriptors.wavelets import wavelet_energy
from livefuse.descriptors.weber import wld

__all__ = [
    "bsif",
    "curvelet_cooccurrence",
    "curvelet_energy",
    "fourier_rings",
    "gabor",
    "gabor_glcm_fourier",
    "glcm",
    "lbp",
    "lbp_filtered",
    "lbp_radii",
    "lbp_top",
    "lcpd",
    "lpq",
    "lpq_invariant",
    "perspiration_morphology",
    "pores",
    "power_spectrum",
    "quality",
    "ridge_wavelet",
    "valley_wavelet",
    "wavelet_energy",
    "wld",
]

# Those that take one picture.
DESCRIPTORS: dict[str, Callable[..., Floats]] = {name: globals()[name] for name in __all__ if name != "lbp_top"}
