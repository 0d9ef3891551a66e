"""What may be enrolled."""

from collections.abc import Mapping, Sequence

from livefuse.errors import RefusedSampleError, SiteError
from livefuse.liveness.detector import LIVE_THRESHOLD
from livefuse.site.configuration import Configuration
from livefuse.site.names import MAX_IMPRESSIONS, MAX_SOURCES, trait_of
from livefuse.site.probes import Probe, shared_pictures
from livefuse.site.store import Impression

LEAST_QUALITY = 0.25  # poorer real prints fail a sixth or more of their genuine comparisons
_SAME_FINGER = 70.0  # a score that two different fingers reach once in ten million
_ADVICE = {
    "finger": "Wipe the finger and the sensor, and press the middle of the finger flat",
    "face": "Come closer, face the camera and hold still",
}


def check_samples(probes: Mapping[str, Probe], attended: bool) -> None:
    for source, other in shared_pictures(probes).items():
        raise RefusedSampleError(f"{probes[source].name}: the same picture is given for {other} and for {source}")
    for source, probe in probes.items():
        if probe.fault:
            problem = f"is unusable: {probe.fault}"
        elif probe.quality is not None and probe.quality < LEAST_QUALITY:
            problem = f"is too poor to enrol (quality {probe.quality:.2f}). {_ADVICE[trait_of(source)]}"
        elif probe.liveness is not None and probe.liveness < LIVE_THRESHOLD and not attended:
            problem = f"looks like a spoof (liveness {probe.liveness:.2f}). If you saw it taken, enrol with --attended"
        else:
            continue
        raise RefusedSampleError(f"{probe.name}: the sample for {source} {problem}")


def merge(
    configuration: Configuration,
    person: str,
    enrolled: Mapping[str, Sequence[Impression]],
    probes: Mapping[str, Probe],
    existing: str,
) -> dict[str, list[Impression]]:
    """The impressions that the probes' sources are to have. `existing` is "refuse", "replace" or "add"."""
    if (taken := [source for source in probes if source in enrolled]) and existing == "refuse":
        raise SiteError(
            f"{person} already has {', '.join(taken)}: give --replace to overwrite, or --add for one more impression"
        )
    if len({*enrolled, *probes}) > MAX_SOURCES:
        raise SiteError(f"a person can have at most {MAX_SOURCES} sources")
    kept = {source: list(own) for source, own in enrolled.items() if source not in probes or existing == "add"}
    for source, probe in probes.items():
        assert probe.template is not None
        trait = configuration.trait(trait_of(source))
        for other, impressions in kept.items():
            if any(set(probe.digests) & set(own.digests) for own in impressions):
                raise RefusedSampleError(f"{probe.name}: this picture is already enrolled as {other}")
            if other != source and trait_of(other) == trait.name:
                gallery = trait.gallery([trait.load_template(own.template, other) for own in impressions])
                if gallery.scores(probe.template).max() >= _SAME_FINGER:  # one spoof would then count twice
                    raise RefusedSampleError(f"{probe.name}: the sample for {source} shows the same finger as {other}")
        kept.setdefault(source, []).append(Impression(probe.template.to_bytes(), probe.digests))
        if len(kept[source]) > MAX_IMPRESSIONS:
            raise SiteError(f"a source can have at most {MAX_IMPRESSIONS} impressions")
    return {source: kept[source] for source in probes}
