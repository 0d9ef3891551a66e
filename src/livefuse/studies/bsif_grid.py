"""Ghiani et al.'s study of BSIF's two parameters, with filters from photographs or from fingerprints."""

from collections.abc import Sequence

import numpy as np

from livefuse.descriptors.filter_banks import learn_banks, pick_bank, shapes_with
from livefuse.errors import check_choice
from livefuse.io.images import read_image
from livefuse.io.models import Model
from livefuse.parallel import reported
from livefuse.ridges.outline import block_crop
from livefuse.studies.feature_cache import FeatureCache
from livefuse.studies.liveness import Result, Run, try_method
from livefuse.traits import Trait

ORIGINS = ("photographs", "fingerprints")
_PICTURES = 50

Grid = dict[tuple[int, int], dict[str, Result]]  # by size and bits, then by label


def bsif_grid(
    runs: Sequence[Run],
    cache: FeatureCache,
    trait: Trait,
    sizes: Sequence[int] = (),
    bits: Sequence[int] = (),
    origin: str = "photographs",
) -> Grid:
    """Every shipped shape, or those with these sizes and bits. Fingerprint filters are learnt without the labels."""
    shapes = shapes_with(sizes, bits)
    banks = (
        _from_prints(runs[0], shapes)
        if check_choice("origin of the filters", origin, ORIGINS) == "fingerprints"
        else None
    )
    return {
        (size, length): try_method(
            runs,
            cache,
            trait,
            "bsif",
            [{"filters": pick_bank(banks, size, length)} if banks else {"size": size, "bits": length}],
        )
        for size, length in reported(shapes, f"Filters from {origin}")
    }


def _from_prints(run: Run, shapes: Sequence[tuple[int, int]]) -> Model:
    chosen = np.random.default_rng(0).permutation(np.flatnonzero(run.train))[:_PICTURES]
    return learn_banks([block_crop(read_image(run.trained_on.captures[row].sample).pixels) for row in chosen], shapes)  # type: ignore[arg-type]
