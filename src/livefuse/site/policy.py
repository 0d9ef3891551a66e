"""From a site's settings to a rule and a threshold, for each mix of sources that an attempt may bring."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from livefuse.arrays import Floats
from livefuse.fusion.attempts import Attempts
from livefuse.fusion.fitted import FittedRule
from livefuse.fusion.pools import Pool, simulate
from livefuse.fusion.rule import Training
from livefuse.fusion.rules import RULES
from livefuse.io.models import Model
from livefuse.io.truth import Truth
from livefuse.liveness.detector import LIVE_THRESHOLD
from livefuse.metrics.rates import rejected
from livefuse.metrics.thresholds import enough_for, weighted_threshold
from livefuse.site.names import trait_of
from livefuse.site.settings import Settings
from livefuse.site.threats import Assumed, Measured, assumed_attacks, assumed_strangers

KIND = "site policy"
_LEARNING = 2000
_ATTACKS = 30_000
_FEWEST_MEASURED = 30  # rows of a class, below which the assumed scores describe it better


class Mix(NamedTuple):
    fingers: int
    faces: int

    @classmethod
    def of(cls, sources: Collection[str]) -> "Mix":
        faces = sum(trait_of(source) == "face" for source in sources)
        return cls(len(sources) - faces, faces)

    def __str__(self) -> str:
        return " and ".join(
            [f"{self.fingers} finger{'s' * (self.fingers > 1)}"] * bool(self.fingers) + ["a face"] * self.faces
        )

    @property
    def traits(self) -> list[str]:
        return ["finger"] * self.fingers + ["face"] * self.faces

    @property
    def sources(self) -> dict[str, str]:
        return {f"{trait}-{place}": trait for place, trait in enumerate(self.traits)}

    def parts(self, needed: int) -> list["Mix"]:
        """Every mix within this one that has enough sources."""
        within = (Mix(fingers, faces) for fingers in range(self.fingers + 1) for faces in range(self.faces + 1))
        return [part for part in within if sum(part) >= needed]


@dataclass(frozen=True, eq=False)
class Policy:
    """How to decide on one mix. `frr` is the share of owners that it is expected to reject."""

    rule: FittedRule
    threshold: float = np.inf
    frr: float = 1.0

    def score(self, attempts: Attempts) -> Floats:
        """The detector has a veto over any rule that would let every perfect copy in."""
        scores = self.rule.score(attempts)
        if (rule := RULES[self.rule.name]).uses_liveness and not rule.match_overrides_liveness:
            return scores
        return np.where((attempts.liveness < LIVE_THRESHOLD).any(1), -np.inf, scores)

    def to_bytes(self) -> bytes:
        metadata = {**self.rule.describe(), "threshold": self.threshold, "frr": self.frr}
        return Model(KIND, metadata, self.rule.parameters).to_bytes()

    @classmethod
    def from_bytes(cls, content: bytes, name: str) -> "Policy":
        model = Model.from_bytes(content, KIND, name)
        rule = FittedRule.restore(dict(model.metadata), dict(model.arrays))
        return cls(rule, model.metadata["threshold"], model.metadata["frr"])


@dataclass(frozen=True, eq=False)
class Planner:
    settings: Settings
    assumed: Mapping[str, Assumed]
    measured: Measured | None

    def plan(self, enrolled: Mix, presented: Mix, crowd: int = 1) -> Policy:
        """The policy for `presented`, out of what a person has `enrolled`, when searching `crowd` people.

        An attacker may try every mix that the site allows, so those share the rates between them.
        """
        choices = len(enrolled.parts(self.settings.needed(sum(enrolled))))
        fmr, iapar = self.settings.fmr / choices / crowd, self.settings.iapar / choices
        head_start = max(0, 10 * np.log10(0.001 / fmr) / sum(presented))
        policy, pools = self._learn(presented, head_start)
        solo = (
            {}
            if presented == enrolled
            else {t: self._learn(Mix(t == "finger", t == "face"), head_start)[0] for t in set(enrolled.traits)}
        )

        def limit(rate: float, attacks: Attempts, weights: Floats | None = None) -> float:
            chosen = _easiest(attacks, enrolled, presented, solo) if solo else attacks
            return weighted_threshold(rate, policy.score(chosen), np.ones(len(chosen)) if weights is None else weights)

        random = np.random.default_rng(0)
        assumed = {source: self.assumed[trait] for source, trait in enrolled.sources.items()}
        own = {source: self._pool(trait, 0, random) for source, trait in enrolled.sources.items()}
        limits = []
        for spoofs in range(sum(enrolled) + 1 if self.settings.liveness else 1):
            rate, truth = (iapar, Truth.SPOOF) if spoofs else (fmr, Truth.IMPOSTOR)
            if self.measured is not None:
                limits.append(limit(rate, simulate(own, _ATTACKS * (1 if spoofs else 5), spoofs, random)))
                real = self.measured.attempts(list(enrolled.sources), enrolled.traits)
                if len(real := real[(real.verdict == truth) & (real.spoofs == spoofs)]):
                    limits.append(limit(rate, real))
            if not all(self._count(trait, truth) >= enough_for(rate) for trait in enrolled.traits):
                drawn = (
                    (assumed_attacks(assumed, _ATTACKS, spoofs, random),)
                    if spoofs
                    else assumed_strangers(assumed, 2 * _ATTACKS, random)
                )
                limits.append(limit(rate, *drawn))
        threshold = max(*limits, RULES[self.settings.rule].even_odds)
        owners = policy.score(simulate(pools, _ATTACKS, None, random))
        return replace(policy, threshold=threshold, frr=rejected(owners, threshold).value)

    def _learn(self, mix: Mix, head_start: float) -> tuple[Policy, dict[str, Pool]]:
        random = np.random.default_rng(0)
        by_trait = {trait: self._pool(trait, head_start, random) for trait in dict.fromkeys(mix.traits)}
        pools = {source: by_trait[trait] for source, trait in mix.sources.items()}
        spoofs = range(sum(mix) + 1 if self.settings.liveness else 1)
        attempts = simulate(pools, _LEARNING, None, random).joined(
            *(simulate(pools, _LEARNING, m, random) for m in spoofs)
        )
        return Policy(FittedRule.fit(self.settings.rule, Training(attempts, pools), self.settings.options)), pools

    def _pool(self, trait: str, head_start: float, random: np.random.Generator) -> Pool:
        """The measured samples of each class that has enough of them, and assumed ones for the rest."""
        pool = self.assumed[trait].pool(head_start, random)
        if self.measured is None:
            return pool
        own = self.measured.pool(trait)
        own = replace(own, match=own.match + head_start * (own.truth == Truth.IMPOSTOR))
        plenty = [truth for truth in Truth if self._count(trait, truth) >= _FEWEST_MEASURED]
        return pool[~np.isin(pool.truth, plenty)] + own[np.isin(own.truth, plenty)]

    def _count(self, trait: str, truth: Truth) -> int:
        return 0 if self.measured is None else int(np.count_nonzero(self.measured.pool(trait).truth == truth))


def _easiest(attacks: Attempts, enrolled: Mix, presented: Mix, solo: Mapping[str, Policy]) -> Attempts:
    """Of each attack's samples, those that an attacker would present: the ones that score best by themselves."""
    columns = []
    for trait in dict.fromkeys(presented.traits):
        own = np.flatnonzero(np.array(enrolled.traits) == trait)
        alone = [
            replace(attacks.with_sources([attacks.sources[column]]), sources=solo[trait].rule.sources) for column in own
        ]
        scores = np.column_stack([solo[trait].score(sample) for sample in alone])
        columns.append(own[np.argsort(-scores, axis=1)[:, : presented.traits.count(trait)]])
    chosen = np.hstack(columns)
    match, liveness = (np.take_along_axis(scores, chosen, 1) for scores in (attacks.match, attacks.liveness))
    return Attempts.of(match=match, liveness=liveness, sources=list(presented.sources))
