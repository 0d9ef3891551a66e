"""From labelled captures to features, with every capture that gives none accounted for."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from time import perf_counter

import numpy as np

from livefuse.arrays import Floats
from livefuse.datasets.captures import Capture
from livefuse.errors import InputError, UnusableSampleError
from livefuse.finger.capture import Fingerprint
from livefuse.liveness.methods import Method, Setting
from livefuse.liveness.sensor import signature
from livefuse.liveness.skin import Skin
from livefuse.parallel import parallel_map
from livefuse.traits import AnySample, Specimen, Trait


@dataclass(frozen=True, eq=False)
class Measurement:
    """One sample's features for each setting. There are none if it could not be analysed; then `fault` says why."""

    name: str
    features: Sequence[Floats] = ()
    fault: str | None = None
    digest: bytes = b""
    signature: Floats | None = None
    dpi: float | None = None
    seconds: float = 0.0  # to describe it once


def measure_all(
    captures: Sequence[Capture], trait: Trait, method: Method, settings: Sequence[Setting]
) -> list[Measurement]:
    return parallel_map(
        partial(measure, trait, method, settings), [capture.sample for capture in captures], "Describing"
    )


def measure(trait: Trait, method: Method, settings: Sequence[Setting], sample: AnySample) -> Measurement:
    try:
        specimen = trait.examine(sample)
    except (InputError, UnusableSampleError) as error:
        return Measurement(name_of(sample), fault=cause_of(error, sample))
    return measure_specimen(method, settings, specimen)


def measure_specimen(method: Method, settings: Sequence[Setting], specimen: Specimen) -> Measurement:
    start = perf_counter()
    try:
        features = [method.describe(specimen, **setting) for setting in settings]
    except (InputError, UnusableSampleError) as error:
        return Measurement(specimen.name, fault=specimen.fault or cause_of(error, specimen.name))
    seconds, digest = (perf_counter() - start) / len(settings), hashlib.sha256(b"".join(specimen.digests)).digest()
    if not all(np.isfinite(own).all() for own in features):
        return Measurement(specimen.name, fault="its features are not finite")
    if isinstance(specimen, Fingerprint):
        return Measurement(
            specimen.name, features, specimen.fault, digest, signature(Skin.of(specimen)), specimen.dpi, seconds
        )
    return Measurement(specimen.name, features, specimen.fault, digest, seconds=seconds)


def name_of(sample: object) -> str:
    return os.fspath(sample) if isinstance(sample, str | os.PathLike) else "sample"


def cause_of(error: Exception, sample: object) -> str:
    """An error's message, less the file's name."""
    return error.reason if isinstance(error, UnusableSampleError) else str(error).removeprefix(f"{name_of(sample)}: ")
