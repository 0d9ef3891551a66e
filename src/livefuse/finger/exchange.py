"""Templates from whatever holds a finger, picture or record; and our templates as records for other matchers."""

import os
from pathlib import Path

import numpy as np

from livefuse.errors import InputError, UnusableSampleError
from livefuse.finger.capture import FEWEST_MINUTIAE, SIDES_MM, read_fingerprint
from livefuse.finger.minutiae import MAX_MINUTIAE, Minutiae
from livefuse.finger.template import Template
from livefuse.io.files import PathLike, read_file, write_file
from livefuse.io.images import MAX_FILE_BYTES, Sample, decode_image
from livefuse.io.minutiae import MAGIC, MAX_XYT_BYTES, Record, iso_2005, parse_record, parse_xyt, xyt
from livefuse.ridges.cells import DPI

RECORD_SUFFIXES = frozenset({".iso", ".ansi", ".fmr", ".ist", ".xyt"})
_USUAL_QUALITY = 0.65


def extract(sample: Sample | Template, *, dpi: float | None = None) -> Template:
    """The template of a picture, or of the first finger in an ISO, ANSI or .xyt record.

    Raises `UnusableSampleError` where there is no fingerprint.
    """
    if isinstance(sample, Template):
        return sample
    if isinstance(sample, str | os.PathLike | bytes):
        name, content = (
            ("bytes", sample)
            if isinstance(sample, bytes)
            else (os.fspath(sample), read_file(sample, limit=MAX_FILE_BYTES))
        )
        if content.startswith(MAGIC):
            return _from_record(parse_record(content, name)[0], name, dpi)
        if name.lower().endswith(".xyt") and len(content) <= MAX_XYT_BYTES:
            return _from_record(parse_xyt(content, name), name, dpi)
        sample = decode_image(content, name)
    return read_fingerprint(sample, dpi).template


def save_record(template: Template, path: PathLike) -> None:
    """Write the minutiae at 500 dpi: as .xyt if the name ends so, and otherwise as ISO/IEC 19794-2:2005."""
    position, direction, quality = template.minutiae
    record = Record(position.real, position.imag, -np.angle(direction), quality, template.size, (DPI, DPI))
    write_file(path, xyt(record) if Path(path).suffix.lower() == ".xyt" else iso_2005(record))


def _from_record(record: Record, name: str, dpi: float | None) -> Template:
    across, down = (DPI / own for own in record.dpi or (dpi or DPI,) * 2)
    position = (across * record.x + 1j * down * record.y).astype(np.complex64)
    if len(np.unique(position)) < FEWEST_MINUTIAE:
        raise UnusableSampleError(name, f"too few minutiae: {len(position)}")
    if max(np.ptp(position.real), np.ptp(position.imag)) / DPI * 25.4 > SIDES_MM[1]:
        raise InputError(f"{name}: its minutiae lie further apart than any finger's")
    # Vendors' qualities share no scale, so only their order within the record is used.
    stated = np.nan_to_num(record.quality, nan=1).clip(0.01)
    quality = (_USUAL_QUALITY * np.sqrt(stated / np.median(stated))).clip(0.2, 0.9).astype(np.float32)
    best = np.argsort(-quality, kind="stable")[:MAX_MINUTIAE]
    minutiae = Minutiae(position[best], np.exp(-1j * record.angle[best]).astype(np.complex64), quality[best])
    return Template.from_minutiae(minutiae, (round(record.size[0] * across), round(record.size[1] * down)))
