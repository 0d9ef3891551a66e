"""What descriptors share: checking a picture, coding it by the signs of linear filters, and counting codes."""

import numpy as np

from livefuse import jit
from livefuse.arrays import Array, Floats, Integers, Pixels
from livefuse.errors import InputError

_LANES = 2 * jit.REGISTER
_GROUP = 4  # filters at a time: their sums then fill eight registers, enough to keep the multipliers busy


def check_picture(image: Array, least: int = 1) -> Pixels:
    if not isinstance(image, np.ndarray) or image.ndim != 2 or image.dtype != np.uint8:
        raise InputError("a descriptor takes a 2-D uint8 array; livefuse.read_image(sample).pixels gives one")
    if min(image.shape) < least:
        raise InputError(
            f"this descriptor needs at least {least}x{least} pixels, not {image.shape[1]}x{image.shape[0]}"
        )
    return image


def sign_codes(padded: Pixels, filters: Floats) -> Integers:
    """A bit for each filter at each place where the filters fit: 1 where the correlation is above 0, first one highest.

    The filters, (bits, size, size), must sum to zero. That allows measuring from each window's centre, so that a flat
    window gives exactly code 0 and not rounding noise. Given several banks, the rows of the picture take turns at them.
    """
    banks = filters.reshape(-1, *filters.shape[-3:])
    bits, size = banks.shape[1:3]
    used = np.asarray(banks.any((0, 1)))
    used[size // 2, size // 2] = False
    weights = np.zeros((len(banks), -bits % _GROUP + bits, used.sum()), np.float32)  # leading zeros give bits of 0
    weights[:, -bits:] = banks[:, :, used]
    groups = np.ascontiguousarray(weights.reshape(len(banks), -1, _GROUP, used.sum()).swapaxes(2, 3))
    codes = np.empty((padded.shape[0] - size + 1, padded.shape[1] - size + 1), np.uint16)
    _code_rows(np.ascontiguousarray(padded), np.ascontiguousarray(np.argwhere(used)), groups, codes)
    return codes


def histogram(codes: Integers, bins: int) -> Floats:
    """The share of the pixels that has each code."""
    counts = np.zeros((2, bins), np.int32)
    _count(codes.ravel(), counts)
    return np.asarray(counts.sum(0) / codes.size)


@jit.kernel
def _count(codes: Integers, counts: Integers) -> None:
    for index in range(len(codes)):
        counts[index & 1, codes[index]] += 1  # two tables, so that a run of one code does not wait on itself


@jit.kernel
def _code_rows(padded: Pixels, taps: Integers, banks: Floats, codes: Integers) -> None:
    size = padded.shape[0] - codes.shape[0] + 1
    stride = padded.shape[1] + _LANES
    window = np.zeros((size, stride), np.float32)  # the last `size` rows, in rotation, so that they stay in cache
    offsets = np.empty(len(taps), np.intp)
    line = np.empty(stride, np.float32)
    for newest in range(padded.shape[0]):
        for column in range(padded.shape[1]):
            window[newest % size, column] = padded[newest, column]
        row = newest - size + 1
        if row < 0:
            continue
        for tap in range(len(taps)):
            offsets[tap] = (row + taps[tap, 0]) % size * stride + taps[tap, 1]
        middle, groups = (row + size // 2) % size * stride + size // 2, banks[row % len(banks)]
        for column in range(0, codes.shape[1], _LANES):
            centre, code = jit.load(window, middle + column, _LANES), jit.zeros(_LANES)
            for group in range(len(groups)):
                first = second = third = fourth = jit.zeros(_LANES)
                for tap in range(len(taps)):
                    step = jit.subtract(jit.load(window, offsets[tap] + column, _LANES), centre)
                    first = jit.multiply_add(first, step, groups[group, tap, 0])
                    second = jit.multiply_add(second, step, groups[group, tap, 1])
                    third = jit.multiply_add(third, step, groups[group, tap, 2])
                    fourth = jit.multiply_add(fourth, step, groups[group, tap, 3])
                code = jit.multiply_add(jit.above_zero(first), code, 2)
                code = jit.multiply_add(jit.above_zero(second), code, 2)
                code = jit.multiply_add(jit.above_zero(third), code, 2)
                code = jit.multiply_add(jit.above_zero(fourth), code, 2)
            jit.store(line, column, code)
        for column in range(codes.shape[1]):
            codes[row, column] = np.int32(line[column])
