"""Fingerprints: find the finger, extract a template, compare two."""

from livefuse.finger.capture import Fingerprint, examine_fingerprint, read_fingerprint
from livefuse.finger.exchange import extract, save_record
from livefuse.finger.gallery import Gallery
from livefuse.finger.scale import threshold_at
from livefuse.finger.template import Template

__all__ = [
    "Fingerprint",
    "Gallery",
    "Template",
    "examine_fingerprint",
    "extract",
    "read_fingerprint",
    "save_record",
    "threshold_at",
]
