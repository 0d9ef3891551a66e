"""Matching samples of either trait: two of them, or every pair of many."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from livefuse.arrays import Floats
from livefuse.errors import InputError, UnusableSampleError
from livefuse.io.files import PathLike
from livefuse.parallel import parallel_map
from livefuse.traits import Template, Trait, open_trait

MAX_SAMPLES = 5000  # whose pairs number 12 million


def match(
    reference: Any,
    probe: Any,
    *,
    trait: str = "finger",
    dpi: float | None = None,
    face_engine: str | None = None,
    face_models: PathLike | None = None,
) -> float:
    """How surely two samples or templates are one finger or face: about -10 log10 of the false match rate.

    Raises `UnusableSampleError` for a sample that shows none.
    """
    reader = open_trait(trait, dpi=dpi, face_engine=face_engine, face_models=face_models)
    return float(reader.gallery(parallel_map(reader.extract, (reference, probe))).all_pairs()[0])


def match_all(samples: Sequence[Any], reader: Trait) -> tuple[Floats, list[str]]:
    """The score of every pair, in the order of `itertools.combinations`; and why some samples gave NaN."""
    if len(samples) > MAX_SAMPLES:
        raise InputError(f"every pair of {len(samples):,} samples is too many; the limit is {MAX_SAMPLES:,} samples")
    extracted = parallel_map(partial(_template_or_error, reader), samples, "Extracting")
    usable = np.array([not isinstance(own, str) for own in extracted])
    first, second = np.triu_indices(len(samples), 1)
    scores = np.full(len(first), np.nan)
    scores[usable[first] & usable[second]] = reader.gallery(
        [own for own in extracted if not isinstance(own, str)]
    ).all_pairs()
    return scores, [own for own in extracted if isinstance(own, str)]


def _template_or_error(reader: Trait, sample: Any) -> Template | str:
    try:
        return reader.extract(sample)
    except (InputError, UnusableSampleError) as error:
        return str(error)
