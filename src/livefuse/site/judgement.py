"""From probes and a person's templates to a decision."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from livefuse.finger.scale import threshold_at
from livefuse.fusion.attempts import Attempts
from livefuse.liveness.detector import LIVE_THRESHOLD
from livefuse.site.configuration import Configuration
from livefuse.site.decision import Decision, Outcome, SourceResult
from livefuse.site.names import trait_of
from livefuse.site.policy import Mix, Policy
from livefuse.site.probes import Probe, shared_pictures
from livefuse.site.store import Impression

_STRANGER = 3.0  # the median score of one
_DOUBTS = {"spoof": "looks like a spoof", "no match": "does not match"}


def judge(
    configuration: Configuration,
    person: str,
    enrolled: Mapping[str, Sequence[Impression]],
    probes: Mapping[str, Probe],
    face_discount: float,
    policy_for: Callable[[Mix, Mix], Policy],
) -> Decision:
    def decided(outcome: Outcome, reason: str) -> Decision:
        return Decision(outcome, person, reason, configuration.settings.liveness, results)

    results = {
        source: _compare(configuration, enrolled[source], probes.get(source), face_discount if source == "face" else 1)
        for source in enrolled
    }
    if replays := _replays(enrolled, probes):
        results |= {
            source: replace(results[source], part="replay", reason=reason) for source, reason in replays.items()
        }
        return decided("reject", "; ".join(f"{source}: {reason}" for source, reason in replays.items()))

    scored = sorted(
        (source for source, result in results.items() if result.match is not None), key=lambda source: source == "face"
    )
    needed = configuration.settings.needed(len(enrolled))
    if len(enrolled) < needed:
        return decided("retry", f"this site requires {needed} sources, and only {len(enrolled)} are enrolled")
    if len(scored) < needed:
        return decided(
            "retry", "; ".join(f"{source}: {own.reason}" for source, own in results.items() if own.match is None)
        )

    policy = policy_for(Mix.of(enrolled), Mix.of(scored))
    score, *without = policy.score(_with_each_a_stranger(policy, [results[source] for source in scored])).tolist()
    for source, lower in zip(scored, without, strict=True):
        results[source] = _explained(results[source], score - lower)
    doubts = "; ".join(f"{source} {_DOUBTS[own.part]}" for source, own in results.items() if own.part in _DOUBTS)
    if score >= policy.threshold:
        decision = decided("accept", doubts and f"the other sources outweigh that {doubts}")
    else:
        decision = decided("reject", doubts or "together, the samples are not convincing enough")
    return replace(decision, score=score if np.isfinite(score) else None, threshold=policy.threshold)


def best_of(scores: Sequence[float]) -> float:
    """The score against several impressions of one source. Each one gives a stranger another chance."""
    return max(0.0, float(max(scores) - 10 * np.log10(len(scores))))


def _compare(
    configuration: Configuration, impressions: Sequence[Impression], probe: Probe | None, discount: float
) -> SourceResult:
    if probe is None:
        return SourceResult("missing", reason="no sample was given")
    if probe.fault:
        return SourceResult("unusable", reason=probe.fault)
    trait = configuration.trait(trait_of(probe.source))
    gallery = trait.gallery([trait.load_template(own.template, probe.source) for own in impressions])
    return SourceResult(
        "not judged", discount * best_of(gallery.scores(probe.template).tolist()), probe.liveness, probe.quality
    )


def _replays(enrolled: Mapping[str, Sequence[Impression]], probes: Mapping[str, Probe]) -> dict[str, str]:
    known = {digest for impressions in enrolled.values() for own in impressions for digest in own.digests}
    replays = {source: f"a replay of the picture sent for {other}" for source, other in shared_pictures(probes).items()}
    return replays | {
        source: "a replay of an enrolled picture" for source, own in probes.items() if known & set(own.digests)
    }


def _with_each_a_stranger(policy: Policy, results: Sequence[SourceResult]) -> Attempts:
    """The attempt itself, and then the same with one source after another matching like a stranger's."""
    match, liveness = (
        np.tile(row, (len(results) + 1, 1)) for row in np.array([(own.match, own.liveness) for own in results], float).T
    )
    np.fill_diagonal(match[1:], _STRANGER)
    return Attempts.of(match=match, liveness=liveness, sources=policy.rule.sources)


def _explained(result: SourceResult, weight: float) -> SourceResult:
    result = replace(result, part="supports", weight=weight if np.isfinite(weight) else None)
    if result.liveness is not None and result.liveness < LIVE_THRESHOLD:
        return replace(result, part="spoof", reason=_DOUBTS["spoof"])
    return (
        result
        if (result.match or 0) >= threshold_at()
        else replace(result, part="no match", reason=_DOUBTS["no match"])
    )
