"""Presented samples, examined once for both the matcher and the detector."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

from livefuse.errors import InputError, UnusableSampleError, about
from livefuse.liveness.measurement import measure_specimen
from livefuse.parallel import parallel_map
from livefuse.site.configuration import Configuration
from livefuse.site.names import MAX_SOURCES, source_name, trait_of
from livefuse.traits import AnySample, Template, usable


@dataclass(frozen=True, eq=False)
class Probe:
    """A usable sample has a template. An unusable one has a `fault`."""

    source: str
    name: str
    fault: str | None = None
    template: Template | None = None
    digests: Sequence[bytes] = ()
    quality: float | None = None
    liveness: float | None = None


def by_source(samples: Mapping[str, AnySample]) -> dict[str, AnySample]:
    named = {source_name(source): sample for source, sample in samples.items()}
    if len(named) < len(samples):
        raise InputError(f"a source is named twice among {', '.join(samples)}")
    if not 0 < len(named) <= MAX_SOURCES:
        raise InputError(f"give from 1 to {MAX_SOURCES} samples, not {len(named)}")
    return named


def examine_all(configuration: Configuration, samples: Mapping[str, AnySample]) -> dict[str, Probe]:
    named = by_source(samples)
    return dict(zip(named, parallel_map(lambda pair: _examine(configuration, *pair), named.items()), strict=True))


def shared_pictures(probes: Mapping[str, Probe]) -> dict[str, str]:
    """Each source whose picture was also sent for an earlier one, and that earlier one."""
    first: dict[bytes, str] = {}
    pairs = ((source, first.setdefault(digest, source)) for source, probe in probes.items() for digest in probe.digests)
    return {source: earlier for source, earlier in pairs if source != earlier}


def _examine(configuration: Configuration, source: str, sample: AnySample) -> Probe:
    trait, detector = configuration.trait(trait_of(source)), configuration.detector(trait_of(source))
    try:
        with nullcontext() if isinstance(sample, str | os.PathLike) else about(source):
            specimen = usable(trait.examine(sample))
    except UnusableSampleError as error:
        return Probe(source, error.name, error.reason)
    verdict = detector.judge(measure_specimen(detector.method, [detector.setting], specimen)) if detector else None
    if verdict is not None and verdict.liveness is None:
        return Probe(source, specimen.name, verdict.reason)
    liveness = None if verdict is None else verdict.liveness
    return Probe(source, specimen.name, None, trait.template(specimen), specimen.digests, specimen.quality, liveness)
