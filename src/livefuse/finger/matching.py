"""Extracting and matching, in one call each."""

from livefuse.finger.capture import read_fingerprint
from livefuse.finger.gallery import Gallery
from livefuse.finger.template import Template
from livefuse.io.images import Sample


def extract(sample: Sample | Template, *, dpi: float | None = None) -> Template:
    """A sample's template. Raises `UnusableSampleError` where it holds no fingerprint."""
    return sample if isinstance(sample, Template) else read_fingerprint(sample, dpi).template


def match(reference: Sample | Template, probe: Sample | Template, *, dpi: float | None = None) -> float:
    """How surely two samples are one finger: about -10 log10 of the rate at which strangers score as high."""
    return float(Gallery([extract(reference, dpi=dpi), extract(probe, dpi=dpi)]).all_pairs()[0])
