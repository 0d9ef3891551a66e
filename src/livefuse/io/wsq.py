"""A decoder for the FBI's Wavelet Scalar Quantization format (IAFIS-IC-0110, version 3.1)."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from livefuse import jit
from livefuse.arrays import Floats, Integers, Pixels
from livefuse.errors import InputError

MAX_PIXELS = 25_000_000

_END, _FRAME, _BLOCK, _FILTERS, _STEPS, _CODES, _RESTART, _COMMENT = range(0xA1, 0xA9)
_NEXT_MARKER = re.compile(rb"\xff[^\x00]")
# How the picture is split: each list is the top left, top right, bottom left and bottom right of its parent.
_FOUR: list[Any] = [None] * 4
_BANDS: list[Any] = [
    [[[_FOUR, None, None, None], _FOUR, _FOUR, _FOUR], [_FOUR] * 4, [_FOUR] * 4, None],
    _FOUR,
    _FOUR,
    None,
]
_CODED_BANDS = 60


@dataclass
class _Stream:
    shape: tuple[int, int] = (0, 0)
    shift: float = 0
    scale: float = 0
    dpi: float | None = None
    filters: list[Floats] = field(default_factory=list)
    bin_centre: float = 0
    steps: list[tuple[float, float]] = field(default_factory=list)  # each band's bin width, and that of its zero bin
    blocks: list[tuple[bytes, Integers]] = field(default_factory=list)


def decode_wsq(content: bytes, name: str) -> tuple[Pixels, float | None]:
    """The picture, and the resolution that its NIST comment states."""
    try:
        stream = _parse(content)
        with np.errstate(all="raise", under="ignore"):
            picture = _rebuild(_BANDS, stream.shape, (False, False), _dequantised(stream), stream.filters)
            return np.floor(picture * stream.scale + stream.shift + 0.5).clip(0, 255).astype(np.uint8), stream.dpi
    except (struct.error, ValueError, IndexError, KeyError, FloatingPointError) as error:
        raise InputError(f"{name}: the WSQ file is damaged ({error})") from error


def _parse(content: bytes) -> _Stream:
    stream, place = _Stream(), 2
    tables: dict[int, Integers] = {}
    while content[place : place + 2] != bytes([0xFF, _END]):
        prefix, marker, length = struct.unpack_from(">BBH", content, place)
        body, place = content[place + 4 : place + 2 + length], place + 2 + length
        if prefix != 0xFF or length < 2 or not _FRAME <= marker <= _COMMENT or len(stream.blocks) > 8:
            raise ValueError("an unknown segment")
        if marker == _FRAME:
            height, width, shift_scale, shift, scale_scale, scale = struct.unpack_from(">2xHHBHBH", body)
            stream.shape, stream.shift, stream.scale = (height, width), shift / 10**shift_scale, scale / 10**scale_scale
        elif marker == _FILTERS:
            halves = [
                (-1) ** bool(sign) * value / 10**scale for sign, scale, value in struct.iter_unpack(">BBI", body[2:])
            ]
            split = (body[0] + 1) // 2
            stream.filters = [_whole_filter(halves[:split], body[0], 1), _whole_filter(halves[split:], body[1], -1)]
        elif marker == _STEPS:
            stream.bin_centre, *widths = (value / 10**scale for scale, value in struct.iter_unpack(">BH", body))
            stream.steps = list(zip(widths[::2], widths[1::2], strict=True))
        elif marker == _CODES:
            tables |= _code_tables(body)
        elif marker == _BLOCK:
            if not (following := _NEXT_MARKER.search(content, place)):
                raise ValueError("it ends early")
            stream.blocks.append((content[place : following.start()].replace(b"\xff\x00", b"\xff"), tables[body[0]]))
            place = following.start()
        elif marker == _COMMENT and (ppi := re.search(rb"^PPI (\d{1,5})\s", body, re.MULTILINE)):
            stream.dpi = float(ppi[1])
    if min(stream.shape) < 32 or stream.shape[0] * stream.shape[1] > MAX_PIXELS:
        raise ValueError(f"its size is not between 32x32 and {MAX_PIXELS:,} pixels")
    if (
        len(stream.steps) < _CODED_BANDS
        or not stream.filters
        or len(stream.filters[0]) % 2 != len(stream.filters[1]) % 2
    ):
        raise ValueError("a table is missing")
    return stream


def _whole_filter(half: list[float], length: int, even_symmetry: int) -> Floats:
    if not 1 < length <= 32 or len(half) != (length + 1) // 2:
        raise ValueError("a filter has the wrong length")
    return np.concatenate([half[:0:-1] if length % 2 else even_symmetry * np.array(half[::-1]), half])


def _code_tables(body: bytes) -> dict[int, Integers]:
    """For every 16 bits that may come next, the length of the Huffman code that they begin with, and its symbol."""
    tables: dict[int, Integers] = {}
    place = 0
    while place < len(body) and len(tables) < 8:
        counts = np.frombuffer(body, np.uint8, 16, place + 1).astype(np.intp)
        symbols = np.frombuffer(body, np.uint8, int(counts.sum()), place + 17)
        lengths = np.arange(1, 17).repeat(counts)
        if (spans := 1 << 16 - lengths).sum() > 1 << 16:
            raise ValueError("a code table overflows")
        tables[body[place]] = np.zeros((1 << 16, 2), np.int16)
        tables[body[place]][: spans.sum()] = np.column_stack([lengths, symbols]).repeat(spans, 0)
        place += 17 + len(symbols)
    return tables


def _children(shape: tuple[int, int], mirrored: tuple[bool, bool]) -> list[tuple[tuple[int, int], tuple[bool, bool]]]:
    """Bands lie in order of frequency. A second half's spectrum is mirrored, so there the high band comes first."""
    heights, widths = (
        ((side + 1) // 2, side // 2)[:: -1 if flipped else 1] for side, flipped in zip(shape, mirrored, strict=True)
    )
    return [((heights[row], widths[column]), (row == 1, column == 1)) for row in (0, 1) for column in (0, 1)]


def _shapes(node: Any, shape: tuple[int, int], mirrored: tuple[bool, bool]) -> Iterator[tuple[int, int]]:
    if node is None:
        yield shape
    else:
        for child, where in zip(node, _children(shape, mirrored), strict=True):
            yield from _shapes(child, *where)


def _dequantised(stream: _Stream) -> Iterator[Floats]:
    shapes = list(_shapes(_BANDS, stream.shape, (False, False)))
    steps = [*stream.steps[:_CODED_BANDS], (0.0, 0.0)]
    sizes = [height * width * (step > 0) for (height, width), (step, _) in zip(shapes, steps, strict=True)]
    indices, filled = np.zeros(sum(sizes), np.int32), 0
    for data, table in stream.blocks:
        filled = _decode_block(np.frombuffer(data + bytes(8), np.uint8), 8 * len(data), table, indices, filled)
    if filled != len(indices) or not filled:
        raise ValueError("it holds the wrong number of coefficients")
    for shape, (step, zero_step), own in zip(shapes, steps, np.split(indices, np.cumsum(sizes)), strict=False):
        yield (
            (step * own + np.sign(own) * (zero_step / 2 - step * stream.bin_centre)).reshape(shape)
            if step
            else np.zeros(shape)
        )


def _rebuild(
    node: Any, shape: tuple[int, int], mirrored: tuple[bool, bool], bands: Iterator[Floats], filters: list[Floats]
) -> Floats:
    if node is None:
        return next(bands)
    parts = [
        _rebuild(child, *where, bands, filters) for child, where in zip(node, _children(shape, mirrored), strict=True)
    ]
    columns = [_merge(parts[column::2], mirrored[0], filters).T for column in (0, 1)]
    return _merge(columns, mirrored[1], filters).T


def _merge(halves: list[Floats], mirrored: bool, filters: list[Floats]) -> Floats:
    """Undo one split along the first axis. Each band is rebuilt by the other's filter, with alternating signs.

    Places count in half samples, since a coefficient of an even filter lies between two samples.
    """
    low, high = halves[::-1] if mirrored else halves
    length, even = len(low) + len(high), len(filters[0]) % 2 == 0
    period = 4 * length if even else 4 * (length - 1)  # of the signal, mirrored at both its ends
    merged = np.zeros((length, low.shape[1]))
    for is_high, band in enumerate((low, np.vstack([high, np.zeros_like(low[:1])]))):
        home = 1 if even else 2 * is_high
        for tap, weight in enumerate(filters[1 - is_high]):
            offset = 2 * tap + 1 - len(filters[1 - is_high])
            first = (home + offset) // 2 % 2
            place = (2 * np.arange(first, length, 2) - offset + even) % period
            sign = np.where(even and is_high, np.where(place > period // 2, 1, -1), 1) * (-1) ** (offset // 2 % 2)
            merged[first::2] += (weight * sign)[:, None] * band[(np.minimum(place, period - place) - even - home) // 4]
    return merged


@jit.kernel
def _decode_block(data: Pixels, bits: int, table: Integers, indices: Integers, filled: int) -> int:
    """Append a block's coefficients to `indices`. Returns how many are then there, or -1 for damage."""
    position = 0
    while filled >= 0 and position < bits:
        ahead = 0
        for byte in range(5):
            ahead = ahead << 8 | data[(position >> 3) + byte]
        ahead = ahead >> (8 - (position & 7)) & 0xFFFFFFFF
        length, symbol = table[ahead >> 16, 0], table[ahead >> 16, 1]
        extra = 8 if symbol == 101 or symbol == 102 or symbol == 105 else 16 if 103 <= symbol <= 106 else 0
        if length == 0 or position + length + extra > bits:
            return filled if bits - position < 8 else -1  # a block is padded to whole bytes
        position += length + extra
        number = ahead >> (32 - length - extra) & ((1 << extra) - 1)
        if symbol <= 100 or symbol == 105 or symbol == 106:  # a run of zeros
            filled += number if extra else symbol
        elif filled < len(indices):
            indices[filled] = symbol - 180 if extra == 0 else number if symbol & 1 else -number
            filled += 1
        else:
            return -1
    return filled
