"""The scored samples from which chimeric people are built: taken from a score table, or computed from pictures."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from livefuse.arrays import Array, Flags, Floats
from livefuse.datasets.captures import Capture
from livefuse.datasets.scores import ScoreTable
from livefuse.errors import InputError
from livefuse.fusion.logistic import log_odds, sigmoid
from livefuse.fusion.pools import Pool
from livefuse.fusion.preparation import check_pool
from livefuse.io.truth import Truth
from livefuse.liveness.measurement import measure_all
from livefuse.liveness.methods import find_method
from livefuse.liveness.training import TrainingSet
from livefuse.metrics.curves import eer
from livefuse.parallel import parallel_map
from livefuse.traits import AnySample, Template, Trait

_REFERENCES = 5  # for each identity, and as many impostors for each of them:
_IMPOSTORS = 200


@dataclass(frozen=True, eq=False)
class Population:
    """One trait's samples. `claimed` and `presenter` name fingers or faces, and `owner` the person who is claimed."""

    trait: str
    pool: Pool
    claimed: Array
    presenter: Array
    owner: Array
    presenting_owner: Array

    def __getitem__(self, chosen: Flags) -> "Population":
        names = (self.claimed, self.presenter, self.owner, self.presenting_owner)
        return Population(self.trait, self.pool[chosen], *(own[chosen] for own in names))

    def distinct(self, truth: Truth) -> int:
        return len(set(self.claimed[self.pool.truth == truth]))

    def halves(self, random: np.random.Generator) -> tuple["Population", "Population"]:
        """Two populations that share nobody, each with half of the people who have spoofs."""
        spoofed = set(self.owner[self.pool.truth == Truth.SPOOF])
        first: set[str] = set()
        for group in (spoofed, {*self.owner, *self.presenting_owner} - spoofed):
            first |= set(random.permutation(np.array(sorted(group), object))[::2])
        claims, presents = (
            np.fromiter((name in first for name in own), bool) for own in (self.owner, self.presenting_owner)
        )
        halves = self[claims & presents], self[~claims & ~presents]
        for truth in (Truth.GENUINE, Truth.IMPOSTOR, Truth.SPOOF):
            if not all(half.pool.has(truth) for half in halves):
                raise InputError(
                    f"too few people have {truth} {self.trait} samples to train on some and test on others"
                )
        return halves

    def blurred_to(self, accuracy: float, random: np.random.Generator) -> "Population":
        """With noise added to the liveness scores, until they are right only that often at the equal error point."""
        liveness, spoof = self.pool.liveness, self.pool.truth == Truth.SPOOF
        if not self.pool.has_liveness:
            return self
        probabilities = liveness.min() >= 0 and liveness.max() <= 1
        scores = log_odds(liveness) if probabilities else liveness
        noise, low, high = scores.std() * random.standard_normal(len(scores)), 0.0, 20.0
        for _ in range(20):
            noisy = scores + (level := (low + high) / 2) * noise
            low, high = (
                (level, high) if eer(genuine=noisy[~spoof], attack=noisy[spoof]) < 1 - accuracy else (low, level)
            )
        noisy /= np.hypot(1, level)  # the same spread as before
        return replace(self, pool=replace(self.pool, liveness=sigmoid(noisy) if probabilities else noisy))


def from_table(table: ScoreTable, trait: str | None = None) -> dict[str, Population]:
    """A population for each source. Without a column person, every row stands for somebody else."""
    table.trials("match")
    populations = {}
    for attempts, rows in table.by_source():
        source = attempts.sources[0]
        alone = [f"row {number}" for number in range(len(rows))]
        person = np.where(rows["person"].is_null(), np.array(alone, object), rows["person"].to_numpy())
        presenter = np.where(rows["presenter"].is_null(), person, rows["presenter"].to_numpy())
        pool = Pool(attempts.match[:, 0], attempts.liveness[:, 0], attempts.truth[:, 0])
        kind = trait or rows["trait"][0] or ("face" if "face" in source else "finger")
        population = Population(kind, pool, source + "/" + person, source + "/" + presenter, person, presenter)
        populations[source] = population[attempts.complete([pool.has_liveness])]
        check_pool(source, populations[source].pool)
    return populations


def from_captures(sets: Sequence[Sequence[Capture]], trait: Trait, method: str) -> Population:
    """Match every identity's samples and spoofs, and some strangers', against its own. Liveness is out of fold."""
    captures = [
        replace(
            capture,
            person=capture.person and f"{number}:{capture.person}",
            finger=capture.finger and f"{number}:{capture.finger}",
        )
        for number, own in enumerate(sets)
        for capture in own
        if capture.identity
    ]
    if not captures:
        raise InputError(
            f"the files' names do not say whose {trait.name} each is; name them like 12_1.png, or use a manifest"
        )
    recipe = find_method(trait.name, method)
    training = TrainingSet.of(captures, measure_all(captures, trait, recipe, recipe.candidates({})))
    liveness, live = training.learn(recipe)[1].held_out, training.live
    templates = parallel_map(partial(_template, trait), [capture.sample for capture in training.captures], "Extracting")
    identity, owner = np.array([(own.identity, own.person or own.identity) for own in training.captures], object).T

    members = defaultdict(list)
    for place, name in enumerate(identity):
        members[name].append(place)
    random, jobs = np.random.default_rng(0), []
    for own in members.values():
        strangers = np.flatnonzero(live & (owner != owner[own[0]]))
        for reference in [place for place in own if live[place]][:_REFERENCES]:
            jobs.append(
                (
                    reference,
                    [place for place in own if place != reference]
                    + random.permutation(strangers)[:_IMPOSTORS].tolist(),
                )
            )
    match = np.concatenate(parallel_map(partial(_match, trait, templates), jobs, "Matching"))
    references, probes = np.array([(reference, probe) for reference, own in jobs for probe in own]).T
    truth = np.select(
        [~live[probes], identity[probes] == identity[references]], [Truth.SPOOF, Truth.GENUINE], Truth.IMPOSTOR
    )
    pool = Pool(match, liveness[probes], truth.astype(np.int8))
    return Population(trait.name, pool, identity[references], identity[probes], owner[references], owner[probes])


def _template(trait: Trait, sample: AnySample) -> Template:
    return trait.template(trait.examine(sample))


def _match(trait: Trait, templates: Sequence[Template], job: tuple[int, list[int]]) -> Floats:
    reference, probes = job
    return trait.gallery([templates[probe] for probe in probes]).scores(templates[reference])
