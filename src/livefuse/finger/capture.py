"""From a sample to a fingerprint, or to the reason why it holds none."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from livefuse.errors import UnusableSampleError
from livefuse.finger.minutiae import Minutiae, find_minutiae
from livefuse.finger.template import Template
from livefuse.io.images import MAX_DPI, MIN_DPI, Image, Sample, read_image
from livefuse.ridges.cells import DPI
from livefuse.ridges.pattern import RidgePattern, ridge_pattern

SIDES_MM = (4, 110)  # the smallest sensors in phones; a plate for four fingers
FEWEST_MINUTIAE = 4
_FEWEST_CELLS = 120  # 20 square millimetres
_PERIODS = (4.9, 14.6)  # nearly all real prints at their true resolution measure from 5.2 to 13.6


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """A picture, with what the matcher and a detector both need to know. `fault` says why it is unusable, if so."""

    image: Image
    dpi: float
    pattern: RidgePattern
    minutiae: Minutiae
    fault: str | None

    @property
    def name(self) -> str:
        return self.image.name

    @property
    def digests(self) -> list[bytes]:
        return [self.image.digest]

    @property
    def quality(self) -> float:
        return self.template.quality

    @cached_property
    def template(self) -> Template:
        height, width = (round(side * DPI / self.dpi) for side in self.image.pixels.shape)
        return Template.from_pattern(self.pattern, self.minutiae, (width, height))


def examine_fingerprint(sample: Sample, dpi: float | None = None) -> Fingerprint:
    """Any picture that can be analysed at all, with its fault. Only studies and training want faulty ones."""
    image = read_image(sample)
    dpi = image.dpi(dpi)
    if reason := _wrong_picture(image, dpi):
        raise UnusableSampleError(image.name, reason)
    pattern = ridge_pattern(image.pixels, dpi)
    minutiae = find_minutiae(pattern)
    fault = _wrong_resolution(image, dpi, pattern) or _wrong_pattern(pattern)
    if not fault and len(minutiae.position) < FEWEST_MINUTIAE:
        fault = "too few minutiae: place the middle of the finger on the sensor"
    return Fingerprint(image, dpi, pattern, minutiae, fault)


def read_fingerprint(sample: Sample, dpi: float | None = None) -> Fingerprint:
    """Raises `UnusableSampleError` for a picture that is blank, too small or not of a fingerprint."""
    fingerprint = examine_fingerprint(sample, dpi)
    if fingerprint.fault:
        raise UnusableSampleError(fingerprint.name, fingerprint.fault)
    return fingerprint


def _wrong_picture(image: Image, dpi: float) -> str | None:
    height, width = image.pixels.shape
    if min(height, width) / dpi * 25.4 < SIDES_MM[0]:
        return f"too small for a fingerprint: {width}x{height} pixels at {dpi:g} dpi"
    if max(height, width) / dpi * 25.4 > SIDES_MM[1]:
        return f"too large for a fingerprint: {width}x{height} pixels at {dpi:g} dpi; check --dpi"
    return "blank: no finger on the sensor" if np.ptp(image.pixels) < 8 else None


def _wrong_pattern(pattern: RidgePattern) -> str | None:
    # Photographs and noise look a little like waves too, and more so at long periods.
    wavelike = pattern.steadiness + pattern.mean_clarity / 2 > 0.71 + 0.015 * pattern.usual_period
    if not (wavelike and _PERIODS[0] < pattern.usual_period < _PERIODS[1]):
        return "no clear ridges: not a fingerprint, or too wet, dry or faint"
    if pattern.outline.sum() < _FEWEST_CELLS:
        return "too small a part of a finger: press it flat on the sensor"
    return None


def _wrong_resolution(image: Image, dpi: float, pattern: RidgePattern) -> str | None:
    """Where no finger has such ridges, see whether this is one at half or at twice the resolution."""
    other = 2 * dpi if pattern.usual_period >= _PERIODS[1] else dpi / 2 if pattern.usual_period <= _PERIODS[0] else 0
    if (
        not MIN_DPI <= other <= MAX_DPI
        or _wrong_picture(image, other)
        or _wrong_pattern(ridge_pattern(image.pixels, other))
    ):
        return None
    return f"the ridge spacing suggests about {other:g} dpi, not {dpi:g}: give the true resolution with --dpi"
