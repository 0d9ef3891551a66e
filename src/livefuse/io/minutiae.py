"""Minutiae records: ISO/IEC 19794-2 (2005 and 2011), ANSI/INCITS 378 (2004 and 2009) and NBIS's .xyt."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from livefuse.arrays import Floats
from livefuse.errors import InputError

MAGIC = b"FMR\0"
MAX_XYT_BYTES = 1 << 16
_PER_INCH = 2.54


class Record(NamedTuple):
    """One view of a finger. Places are pixels from the top left; angles are radians anticlockwise from the right."""

    x: Floats
    y: Floats
    angle: Floats
    quality: Floats  # from 0 to 1; NaN where not stated
    size: tuple[int, int]
    dpi: tuple[float, float] | None


def parse_record(content: bytes, name: str) -> list[Record]:
    """Every view in an ISO or ANSI record."""
    try:
        return _views(content)
    except (struct.error, ValueError, IndexError) as error:
        raise InputError(f"{name}: the minutiae record is damaged ({error})") from error


def iso_2005(record: Record) -> bytes:
    """The minutiae are of the type "other", since we do not tell endings from forks."""
    rows = zip(
        record.x.round(),
        record.y.round(),
        np.rint(record.angle * 128 / np.pi) % 256,
        np.rint(100 * record.quality),
        strict=True,
    )
    body = b"".join(struct.pack(">HHBB", *map(int, row)) for row in rows)
    resolution = (round(dpi / _PER_INCH) for dpi in record.dpi or (500, 500))
    header = struct.pack(">4s4sI2x4HBx", MAGIC, b" 20", 30 + len(body), *record.size, *resolution, 1)
    return header + bytes([0, 0, round(100 * float(record.quality.mean())), len(record.x)]) + body + bytes(2)


def parse_xyt(content: bytes, name: str) -> Record:
    """By default `mindtct` counts y up from the bottom, and its angles in degrees point away from the ridge.

    With `-m1` it follows ANSI 378, in steps of 2 degrees. Such a file shows itself by having no angle above 179.
    """
    try:
        rows = np.array([line.split() for line in content.decode("utf-8-sig").splitlines() if line.strip()], np.float64)
    except ValueError:
        rows = np.zeros(0)
    if (
        rows.ndim != 2
        or rows.shape[1] not in (3, 4)
        or not ((rows >= 0) & (rows < 1 << 14)).all()
        or rows[:, 2].max() > 360
    ):
        raise InputError(f"{name}: not an .xyt file, whose lines hold x, y, an angle in degrees and perhaps a quality")
    x, y, degrees = rows.T[:3]
    quality = rows[:, 3] / 100 if rows.shape[1] == 4 else np.full(len(rows), np.nan)
    y, degrees = (y, 2 * degrees) if degrees.max() < 180 else (y.max() - y, degrees + 180)
    return Record(x, y, np.radians(degrees), quality, (int(x.max()) + 1, int(y.max()) + 1), None)


def xyt(record: Record) -> bytes:
    columns = record.x, record.size[1] - record.y, np.rint(np.degrees(record.angle) + 180) % 360, 100 * record.quality
    return "".join(" ".join(f"{value:.0f}" for value in row) + "\n" for row in zip(*columns, strict=True)).encode()


def _views(content: bytes) -> list[Record]:
    version, (long_length,) = content[4:8], struct.unpack_from(">I", content, 8)
    views = []
    if version in (b" 20\0", b"020\0"):
        # Both standards began with this version number. ANSI's record length has two bytes, unless those are 0.
        # Writers miscount that length or pad past it, so it is the views themselves that must fit.
        short_length = long_length >> 16
        iso = 24 <= long_length <= len(content) + 2
        place = 14 if iso else 16 if short_length else 20
        *geometry, count = struct.unpack_from(">4HBx", content, place)
        place += 10
        for _ in range(count):
            view, place = _minutiae(content, place + 3, geometry, 256 if iso else 180)
            views.append(view)
    elif version in (b"030\0", b"035\0"):
        views = _iso_2011(content) if version == b"030\0" and _is_iso_2011(content) else _ansi_2009(content)
    else:
        raise ValueError("its version is unknown")
    if not views:
        raise ValueError("it holds no finger")
    return views


def _is_iso_2011(content: bytes) -> bool:
    """It shares its version number with ANSI's 2009, but its views' lengths add up to the whole."""
    place = 15
    for _ in range(min(int.from_bytes(content[12:14]), 352)):
        place += int.from_bytes(content[place : place + 4]) or len(content)
    return place == int.from_bytes(content[8:12])


def _iso_2011(content: bytes) -> list[Record]:
    views, start = [], 15
    for _ in range(int.from_bytes(content[12:14])):
        place = start + 19 + 5 * content[start + 18]  # past the date, the device and the quality blocks
        place += 1 + 3 * content[place] if content[14] else 0  # and the certificates
        across, down, width, height, layout = struct.unpack_from(">2xHHxHHB", content, place)
        views.append(_minutiae(content, place + 12, (width, height, across, down), 256, layout >> 4)[0])
        start += int.from_bytes(content[start : start + 4])
    return views


def _ansi_2009(content: bytes) -> list[Record]:
    views, place = [], 21
    for _ in range(content[19]):
        view, place = _minutiae(content, place + 16, struct.unpack_from(">4H", content, place + 8), 180)
        views.append(view)
    return views


def _minutiae(content: bytes, place: int, geometry: Sequence[int], turn: int, stride: int = 6) -> tuple[Record, int]:
    """From the count of a view's minutiae to the end of its extensions. A whole circle is `turn` steps of angle."""
    if stride not in (5, 6) or min(geometry[2:]) < 79:
        raise ValueError("a view has an impossible layout or resolution")
    rows = np.frombuffer(content, np.uint8, content[place] * stride, place + 1).reshape(-1, stride).astype(np.float64)
    place += 1 + rows.size
    place += 2 + struct.unpack_from(">H", content, place)[0]
    if place > len(content):
        raise ValueError("a view overruns the record")
    x, y = (rows[:, column] % 64 * 256 + rows[:, column + 1] for column in (0, 2))
    quality = np.where((rows[:, -1] > 0) & (rows[:, -1] <= 100) & (stride == 6), rows[:, -1] / 100, np.nan)
    width, height, across, down = geometry
    return Record(
        x, y, rows[:, 4] * 2 * np.pi / turn, quality, (width, height), (across * _PER_INCH, down * _PER_INCH)
    ), place
