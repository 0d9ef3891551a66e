"""Finding who presented samples, among everyone enrolled."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from livefuse.arrays import Array
from livefuse.errors import SiteError
from livefuse.finger.scale import DEFAULT_FMR, threshold_at
from livefuse.site.configuration import Configuration
from livefuse.site.decision import Decision, SourceResult
from livefuse.site.names import trait_of
from livefuse.site.probes import Probe
from livefuse.site.store import Store
from livefuse.traits import Gallery, Template

MAX_PEOPLE = 10_000
ANY_FINGER = "finger"
_CANDIDATES = 3


@dataclass(frozen=True, eq=False)
class Candidate:
    person: str
    probes: Mapping[str, Probe]


@dataclass(frozen=True, eq=False)
class Index:
    """Everyone's templates, ready to compare, as they were at `version`."""

    version: tuple[int, int]
    galleries: Mapping[str, tuple[Array, Gallery]]  # for each source: whose each template is, and the templates

    @classmethod
    def read(cls, store: Store, configuration: Configuration) -> "Index":
        if (people := store.count_people()) > MAX_PEOPLE:
            raise SiteError(f"identify searches up to {MAX_PEOPLE:,} people, and this site has {people:,}; use verify")
        owners: dict[str, list[str]] = defaultdict(list)
        templates: dict[str, list[Template]] = defaultdict(list)
        for person, source, impression in store.all_impressions():
            owners[source].append(person)
            templates[source].append(configuration.trait(trait_of(source)).load_template(impression.template, source))
        galleries = {
            source: (np.array(owners[source], object), configuration.trait(trait_of(source)).gallery(own))
            for source, own in templates.items()
        }
        return cls((store.state.settings_version, store.state.people_version), galleries)

    def search(self, probes: Mapping[str, Probe]) -> tuple[list[Candidate], int]:
        """The likeliest people who have all the usable probes' sources, and how many claims were tried in all."""
        totals: dict[str, float] = defaultdict(float)
        named: dict[str, dict[str, Probe]] = defaultdict(dict)
        usable = {source: probe for source, probe in probes.items() if not probe.fault}
        guesses = 1
        for given, probe in usable.items():
            fingers = [source for source in self.galleries if trait_of(source) == "finger" and source not in probes]
            sources = [
                source for source in (given, *(fingers if given == ANY_FINGER else ())) if source in self.galleries
            ]
            best: dict[str, tuple[float, str]] = {}
            for source in sources:
                owners, gallery = self.galleries[source]
                for person, score in zip(owners, gallery.scores(probe.template).tolist(), strict=True):
                    best[person] = max(best.get(person, (-1.0, "")), (score, source))
            guesses *= max(1, len(sources))
            for person, (score, source) in best.items():
                totals[person] += score
                named[person][source] = probe
        complete = [person for person, own in named.items() if len(own) == len(usable)]
        unusable = {source: probe for source, probe in probes.items() if probe.fault}
        likeliest = sorted(complete, key=lambda person: -totals[person])[:_CANDIDATES]
        candidates = [
            Candidate(
                person, {source: replace(probe, source=source) for source, probe in named[person].items()} | unusable
            )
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
