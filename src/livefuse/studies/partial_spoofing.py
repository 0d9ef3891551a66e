"""Wild et al.'s experiment: how each rule fares when m of an attempt's n samples are spoofs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from livefuse.arrays import Floats, Integers
from livefuse.errors import InputError, check_choice
from livefuse.fusion.attempts import Attempts
from livefuse.fusion.fitted import FittedRule, radius_choices, tune
from livefuse.fusion.normalisation import NORMALISATIONS
from livefuse.fusion.pools import assemble, attack_truths, draw_rows, simulate
from livefuse.fusion.rule import Options, Training
from livefuse.fusion.rules import RULES
from livefuse.io.truth import Truth
from livefuse.metrics.curves import d_prime
from livefuse.metrics.intervals import Scores
from livefuse.metrics.measures import Figure, equal_error_figure
from livefuse.metrics.trials import number_names
from livefuse.parallel import parallel_map
from livefuse.studies.populations import Population

TUNED = "1-median, tuned"
MAX_ATTEMPTS = 200_000
_TRAINING_ATTEMPTS = 2000


class Drawn(NamedTuple):
    """Attempts, and the fingers and faces that each rests on."""

    attempts: Attempts
    units: Integers


@dataclass(frozen=True, eq=False)
class Outcome:
    """One rule's results. The lists run over m, from 0."""

    rule: FittedRule
    genuine: Floats
    attacks: list[Floats]
    eer: list[Figure]
    one_spoof: dict[str, Figure]  # by the trait that is spoofed

    @property
    def d_prime(self) -> list[float]:
        return [d_prime(genuine=self.genuine, attack=attack) for attack in self.attacks]

    @property
    def mean_seer(self) -> float:
        return float(np.mean([figure.value for figure in self.eer[1:]]))


@dataclass(frozen=True, eq=False)
class Study:
    outcomes: dict[str, Outcome]
    test: Mapping[str, Population]
    genuine: Attempts
    attacks: list[Attempts]
    notes: list[str]


def partial_spoofing(
    sources: Mapping[str, Population],
    *,
    rules: Sequence[str] = tuple(RULES),
    attempts: int = 10_000,
    liveness_accuracy: float | None = None,
    tuned: bool = True,
    seed: int = 0,
) -> Study:
    """Train on chimeric people made from half of each population, and test on those made from the other half.

    Sources may share a population, as four fingers do. `tuned` adds the 1-median filter with its best options.
    """
    if not 10 <= attempts <= MAX_ATTEMPTS or not 0.5 < (liveness_accuracy or 0.9) < 1:
        raise InputError(f"a study takes 10 to {MAX_ATTEMPTS:,} attempts, and a liveness accuracy between 0.5 and 1")
    random, halves = np.random.default_rng(seed), {}
    for population in dict.fromkeys(sources.values()):
        blurred = population.blurred_to(liveness_accuracy, random) if liveness_accuracy else population
        halves[population] = blurred.halves(np.random.default_rng(seed))  # one seed keeps a person's sources together
    train, test = ({source: halves[population][side] for source, population in sources.items()} for side in (0, 1))
    pools, count = {source: own.pool for source, own in train.items()}, len(sources)
    learning = [simulate(pools, _TRAINING_ATTEMPTS, m, random) for m in (None, *range(count + 1))]
    training = Training(learning[0].joined(*learning[1:]), pools)

    draw = partial(_draw, test, random)
    genuine = draw(np.full((attempts, count), Truth.GENUINE))
    attacks = [draw(attack_truths(attempts, count, m, random)) for m in range(count + 1)]
    traits = np.array([own.trait for own in test.values()])
    one_spoof = {
        str(trait): draw(attack_truths(attempts, count, 1, random, np.flatnonzero(traits == trait)))
        for trait in dict.fromkeys(traits)
    }

    variants = _variants([check_choice("rule", rule, RULES) for rule in rules], count)
    if tuned and "1-median" in rules:
        variants[TUNED] = "1-median", _tuned_one_median(training, count)
    outcomes = parallel_map(partial(_try, training, genuine, attacks, one_spoof), variants.values(), "Fusing")
    notes = [
        _reuse(source, train, test, sources)
        for source in {population: source for source, population in sources.items()}.values()
    ]
    if liveness_accuracy:
        notes.append(f"Noise was added to the liveness scores until they were {100 * liveness_accuracy:g} % accurate.")
    return Study(
        dict(zip(variants, outcomes, strict=True)), test, genuine.attempts, [own.attempts for own in attacks], notes
    )


def _variants(rules: Sequence[str], count: int) -> dict[str, tuple[str, Options]]:
    """Each rule with the paper's settings: its lines are learnt on up to half the samples spoofed."""
    paper = Options(most_spoofs=count // 2)
    variants: dict[str, tuple[str, Options]] = {}
    for rule in rules:
        if rule == "median-filter":
            variants |= {f"{rule}, {times} sigma": (rule, replace(paper, phi=f"{times}sigma")) for times in (1, 0.5)}
        else:
            variants[rule] = rule, paper
    return variants


def _tuned_one_median(training: Training, count: int) -> Options:
    scales = [Options(normalisation=name, most_spoofs=most) for name in NORMALISATIONS for most in (None, count // 2)]
    best = tune("1-median", training, [options for scale in scales for options in radius_choices(scale)])
    return tune("1-median", training, [best, replace(best, line="svm"), replace(best, median="coordinate")])


def _draw(populations: Mapping[str, Population], random: np.random.Generator, truth: Integers) -> Drawn:
    pools = {source: own.pool for source, own in populations.items()}
    rows = draw_rows(pools, truth, random)
    names = [own.trait + np.stack([own.claimed, own.presenter]) for own in populations.values()]
    numbers = np.split(
        number_names(np.hstack(names).ravel()).reshape(2, -1), np.cumsum([own.shape[1] for own in names]), 1
    )
    return Drawn(
        assemble(pools, rows), np.vstack([own[:, chosen] for own, chosen in zip(numbers, rows.T, strict=False)]).T
    )


def _try(
    training: Training,
    genuine: Drawn,
    attacks: Sequence[Drawn],
    one_spoof: Mapping[str, Drawn],
    variant: tuple[str, Options],
) -> Outcome:
    rule = FittedRule.fit(variant[0], training, variant[1])
    owners, *others = (Scores(rule.score(own.attempts), own.units) for own in (genuine, *attacks, *one_spoof.values()))
    figures = [equal_error_figure("eer", "EER", owners, attack) for attack in others]
    by_trait = dict(zip(one_spoof, figures[len(attacks) :], strict=True))
    return Outcome(
        rule, owners.values, [own.values for own in others[: len(attacks)]], figures[: len(attacks)], by_trait
    )


def _reuse(
    source: str, train: Mapping[str, Population], test: Mapping[str, Population], sources: Mapping[str, Population]
) -> str:
    sharing = ", ".join(name for name, population in sources.items() if population is sources[source])
    trained, tested = (
        f"{own.distinct(Truth.GENUINE):,} ({own.distinct(Truth.SPOOF):,} with spoofs)"
        for own in (train[source], test[source])
    )
    trait = sources[source].trait
    return f"{sharing}: attempts reuse {trained} distinct {trait}s to train and {tested} to test."
