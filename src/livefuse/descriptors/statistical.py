"""Binarised statistical image features."""

import numpy as np

from livefuse.arrays import Floats, Integers, Pixels
from livefuse.descriptors.codes import check_picture, histogram, sign_codes
from livefuse.descriptors.filter_banks import check_bank, shipped_bank


def bsif(image: Pixels, size: int = 5, bits: int = 12, *, filters: Floats | None = None) -> Floats:
    """The share of pixels with each of the 2**bits BSIF codes (Kannala and Rahtu, ICPR 2012; Ghiani et al. 2017).

    `filters`, of shape (bits, size, size), replaces the shipped bank that `size` and `bits` name.
    """
    bank = shipped_bank(size, bits) if filters is None else check_bank(filters)
    return histogram(bsif_codes(image, bank), 1 << len(bank))


def bsif_codes(image: Pixels, filters: Floats) -> Integers:
    """Each pixel's code. As in the authors' program, the picture wraps around at its edges."""
    return sign_codes(np.pad(check_picture(image), filters.shape[1] // 2, mode="wrap"), filters)
