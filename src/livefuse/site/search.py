"""Finding who presented samples, among everyone enrolled."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from livefuse.finger.scale import DEFAULT_FMR, threshold_at
from livefuse.site.decision import Decision, SourceResult
from livefuse.site.index import MAX_PEOPLE, Shelves, scores
from livefuse.site.names import trait_of
from livefuse.site.probes import Probe

ANY_FINGER = "finger"
_CANDIDATES = 3


@dataclass(frozen=True, eq=False)
class Candidate:
    person: str
    probes: Mapping[str, Probe]


def search(shelves: Shelves, probes: Mapping[str, Probe]) -> tuple[list[Candidate], int]:
    """The likeliest people who have all the usable probes' sources, and how many claims were tried in all."""
    totals: dict[str, float] = defaultdict(float)
    named: dict[str, dict[str, Probe]] = defaultdict(dict)
    usable = {source: probe for source, probe in probes.items() if not probe.fault}
    guesses = 1
    for given, probe in usable.items():
        assert probe.template is not None
        fingers = [source for source in shelves if trait_of(source) == "finger" and source not in probes]
        sources = [source for source in (given, *(fingers if given == ANY_FINGER else ())) if source in shelves]
        best: dict[str, tuple[float, str]] = {}
        for source in sources:
            for person, score in scores(shelves[source], probe.template):
                best[person] = max(best.get(person, (-1.0, "")), (score, source))
        guesses *= max(1, len(sources))
        for person, (score, source) in best.items():
            totals[person] += score
            named[person][source] = probe
    complete = [person for person, own in named.items() if len(own) == len(usable)]
    unusable = {source: probe for source, probe in probes.items() if probe.fault}
    likeliest = sorted(complete, key=lambda person: (-totals[person], person))[:_CANDIDATES]
    candidates = [
        Candidate(person, {source: replace(probe, source=source) for source, probe in named[person].items()} | unusable)
        for person in likeliest
    ]
    return candidates, max(1, len(complete) * guesses)


def choose(decisions: Sequence[Decision], probes: Mapping[str, Probe], liveness_checked: bool) -> Decision:
    """The one accept among the candidates' decisions. Anything else names nobody."""
    accepts = [decision for decision in decisions if decision.accepted]
    if len(accepts) == 1:
        return accepts[0]
    if accepts:
        return replace(accepts[0], outcome="reject", person=None, reason="these samples match more than one person")
    if decisions and any(
        (own.match or 0) >= threshold_at(DEFAULT_FMR / MAX_PEOPLE) for own in decisions[0].sources.values()
    ):
        return replace(decisions[0], person=None)
    results = {
        source: SourceResult(
            "unusable" if own.fault else "no match", None, own.liveness, own.quality, None, own.fault or ""
        )
        for source, own in probes.items()
    }
    if faults := "; ".join(f"{source}: {own.fault}" for source, own in probes.items() if own.fault):
        return Decision("retry", None, faults, liveness_checked, results)
    return Decision("reject", None, "nobody enrolled matches well enough", liveness_checked, results)
