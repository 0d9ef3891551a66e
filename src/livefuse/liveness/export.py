"""Feature vectors, for use elsewhere."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from livefuse.errors import InputError
from livefuse.liveness.measurement import measure
from livefuse.liveness.methods import Setting, find_method
from livefuse.parallel import parallel_map
from livefuse.traits import AnySample, Trait


def feature_frame(
    samples: Sequence[AnySample], trait: Trait, method: str, options: Setting
) -> tuple[pl.DataFrame, list[str]]:
    """A row for each sample that gave features, in the method's first setting; and why the others gave none."""
    recipe = find_method(trait.name, method)
    measured = parallel_map(partial(measure, trait, recipe, recipe.candidates(options)[:1]), samples, "Describing")
    failures = [f"{own.name}: {own.fault}" for own in measured if not own.features]
    if not (described := [own for own in measured if own.features]):
        raise InputError(failures[0])
    vectors = np.array([own.features[0][0] for own in described], np.float32)
    frame = pl.from_numpy(vectors, [f"f{number}" for number in range(vectors.shape[1])], orient="row")
    return frame.insert_column(0, pl.Series("file", [own.name for own in described])), failures
