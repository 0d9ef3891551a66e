"""BSIF filter banks: the shipped ones, files of a user's own, and learning them.

A bank is a float64 array (bits, size, size) whose first filter gives a code's highest bit.
"""

import io
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import resources

import numpy as np

from livefuse.arrays import Floats, Pixels
from livefuse.errors import InputError
from livefuse.io.models import Model

KIND = "BSIF filter set"
PATCHES = 50_000
MAX_BITS = 16
# A 3x3 patch has only 8 dimensions once its mean is removed.
SHAPES = tuple((size, bits) for size in range(3, 18, 2) for bits in range(5, 13) if bits < size * size)
_RANGES = "sizes are odd, from 3 to 17, and bits run from 5 to 12 (to 8 for 3x3)"


def shipped_bank(size: int, bits: int) -> Floats:
    return pick_bank(_shipped(), size, bits)


def pick_bank(banks: Model, size: int, bits: int) -> Floats:
    if (bank := banks.arrays.get(f"{size}x{size}/{bits}")) is None:
        raise InputError(f"there is no bank of {size}x{size} filters with {bits} bits; {_RANGES}")
    return bank.astype(np.float64)


def shapes_with(sizes: Sequence[int], bits: Sequence[int]) -> list[tuple[int, int]]:
    """Those of `SHAPES` that have one of these sizes and one of these lengths. An empty list allows any."""
    shapes = [(size, length) for size, length in SHAPES if size in (sizes or [size]) and length in (bits or [length])]
    if not shapes:
        raise InputError(_RANGES)
    return shapes


def parse_bank(content: bytes, name: str, size: int = 5, bits: int = 12) -> Floats:
    """The bank in one of Kannala and Rahtu's `ICAtextureFilters_*.mat` files, or that shape from a set of ours."""
    if not content.startswith(b"MATLAB"):
        return pick_bank(Model.from_bytes(content, KIND, name), size, bits)
    from scipy.io import loadmat

    try:
        return check_bank(np.moveaxis(loadmat(io.BytesIO(content))["ICAtextureFilters"], 2, 0))
    except Exception as error:  # SciPy raises many types on damaged data
        raise InputError(f"{name}: not a bank of ICAtextureFilters ({error})") from error


def check_bank(bank: Floats) -> Floats:
    bank = np.asarray(bank, np.float64)
    if bank.ndim != 3 or bank.shape[1] != bank.shape[2] or bank.shape[1] % 2 == 0 or not 0 < len(bank) <= MAX_BITS:
        raise InputError(f"a bank is up to {MAX_BITS} square filters of odd size, not of shape {bank.shape}")
    if not (np.abs(bank.sum((1, 2))) < 1e-4 * np.abs(bank).sum((1, 2))).all():
        raise InputError("each filter of a bank must sum to zero")
    return bank


def learn_banks(
    pictures: Sequence[Pixels], shapes: Sequence[tuple[int, int]] = SHAPES, *, seed: int = 0, patches: int = PATCHES
) -> Model:
    """For each (size, bits), filters whose responses are as independent as possible (Kannala and Rahtu, ICPR 2012)."""
    banks: dict[str, Floats] = {}
    for size in sorted({size for size, _ in shapes}):
        lengths = [bits for own_size, bits in shapes if own_size == size]
        for bank in _independent_filters(_sample_patches(pictures, size, patches, seed), lengths, seed):
            banks[f"{size}x{size}/{len(bank)}"] = bank.astype(np.float32)
    metadata: Mapping[str, int] = {"pictures": len(pictures), "patches": patches, "seed": seed}
    return Model(KIND, metadata, banks)


@cache
def _shipped() -> Model:
    return Model.from_bytes((resources.files(__package__) / "bsif.safetensors").read_bytes(), KIND, "shipped filters")


def _sample_patches(pictures: Sequence[Pixels], size: int, count: int, seed: int) -> Floats:
    """An equal share of patches from each picture, each less its mean, as rows."""
    if not pictures or min(min(picture.shape) for picture in pictures) < size:
        raise InputError(f"learning {size}x{size} filters needs pictures of at least that size")
    random = np.random.default_rng(seed)
    shares = np.diff(np.linspace(0, count, len(pictures) + 1).astype(int))
    drawn = []
    for picture, share in zip(pictures, shares, strict=True):
        windows = np.lib.stride_tricks.sliding_window_view(picture, (size, size))
        chosen = windows[random.integers(windows.shape[0], size=share), random.integers(windows.shape[1], size=share)]
        drawn.append(chosen / max(float(picture.std()), 1.0))  # so that no picture outweighs the others by contrast
    rows = np.concatenate(drawn)
    return np.asarray(rows - rows.mean((1, 2), keepdims=True))


def _independent_filters(patches: Floats, lengths: Sequence[int], seed: int) -> list[Floats]:
    """For each length, whiten the patches down to that many principal components and rotate those by FastICA."""
    from sklearn.decomposition import FastICA

    size = patches.shape[1]
    rows = patches.reshape(len(patches), -1) - patches.mean(0).ravel()
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    banks = []
    for bits in lengths:
        if size % 2 == 0 or not 0 < bits < min(size * size, MAX_BITS + 1):
            raise InputError(f"there can be no bank of {size}x{size} filters with {bits} bits")
        if variances[-bits] < 1e-9:
            raise InputError(f"the pictures have too little texture for {bits} independent {size}x{size} filters")
        whitening = axes[:, -bits:] / np.sqrt(variances[-bits:])
        rotation = FastICA(whiten=False, max_iter=1000, random_state=seed).fit(rows @ whitening).components_
        filters = rotation @ whitening.T
        banks.append((filters - filters.mean(1, keepdims=True)).reshape(bits, size, size))
    return banks
