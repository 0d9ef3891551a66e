"""Wild et al.'s baseline, NIST's `mindtct` and `bozorth3`, for studies and benchmarks. Its scores are NBIS's own."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np

from livefuse.arrays import Floats, Pixels
from livefuse.errors import UnusableSampleError, missing_extra
from livefuse.ridges.contrast import standard_scale

_SMALLEST = 64  # the library aborts the interpreter on a tiny picture


@dataclass(frozen=True)
class NbisTemplate:
    iso: bytes

    def to_bytes(self) -> bytes:
        return self.iso


class NbisGallery:
    def __init__(self, templates: Sequence[NbisTemplate]) -> None:
        self._minutiae = [_extractor().load_iso_19794_2_2005(own.iso) for own in templates]

    def scores(self, probe: NbisTemplate) -> Floats:
        (minutiae,) = NbisGallery([probe])._minutiae
        return np.array([minutiae.compare(own) for own in self._minutiae], np.float64)

    def all_pairs(self) -> Floats:
        return np.array([one.compare(other) for one, other in itertools.combinations(self._minutiae, 2)], np.float64)


def nbis_template(pixels: Pixels, dpi: float, name: str = "array") -> NbisTemplate:
    pixels = standard_scale(pixels, dpi)
    if min(pixels.shape) < _SMALLEST:
        raise UnusableSampleError(name, f"too small for NBIS, which needs {_SMALLEST} pixels a side at 500 dpi")
    return NbisTemplate(_extractor().extract_minutiae(bytes(cv2.imencode(".png", pixels)[1])).to_iso_19794_2_2005())


@cache
def _extractor() -> Any:
    with missing_extra("nbis"):
        import nbis
    return nbis.new_nbis_extractor(
        nbis.NbisExtractorSettings(
            min_quality=0.0, get_center=False, check_fingerprint=False, compute_nfiq2=False, ppi=None
        )
    )
