"""The scores that a site expects from owners, strangers and spoofs: assumed at first, measured after calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from livefuse.arrays import Floats, Integers
from livefuse.fusion.attempts import Attempts
from livefuse.fusion.drift import draw_drift, drifted
from livefuse.fusion.logistic import log_odds, sigmoid
from livefuse.fusion.pools import Pool, assemble, attack_truths
from livefuse.io.models import Model
from livefuse.io.truth import Truth

KIND = "site calibration"
_POOL = 2000
STRANGER = 10 / np.log(10)  # the mean of a score that is -10 log10 of its own false match rate
_MARGIN = 3.0  # on a new sensor, that rate can be off by a factor of two
_LUCKIEST = 130.0


@dataclass(frozen=True, eq=False)
class Assumed:
    """One trait, before calibration: the matcher's shipped scores, and the detector's cross-validated ones."""

    genuine: Floats
    live: Floats | None = None
    spoof: Floats | None = None

    def pool(self, head_start: float, random: np.random.Generator) -> Pool:
        """Samples to learn a rule from. Strangers get `head_start`, to fit the rule to a rarer false match."""
        strangers = _MARGIN + head_start - STRANGER * np.log((np.arange(_POOL) + 0.5) / _POOL)
        pool = Pool.of(Truth.GENUINE, self.genuine, self.alive(len(self.genuine), random))
        pool += Pool.of(Truth.IMPOSTOR, strangers, self.alive(_POOL, random))
        if self.spoof is None:
            return pool
        return pool + Pool.of(Truth.SPOOF, self.genuine, random.choice(self.spoof, len(self.genuine)))

    def alive(self, count: int, random: np.random.Generator) -> Floats:
        return np.full(count, np.nan) if self.live is None else random.choice(self.live, count)

    def drifted(self, drift: Floats, random: np.random.Generator) -> Floats:
        assert self.spoof is not None
        assert self.live is not None
        return sigmoid(drifted(spoof=log_odds(self.spoof), live=log_odds(self.live), drift=drift, random=random))


def assumed_strangers(
    sources: Mapping[str, Assumed], count: int, random: np.random.Generator
) -> tuple[Attempts, Floats]:
    """Impostors' attempts, and their weights. To reach tiny rates, lucky scores are drawn too often and weigh less."""
    shape, favour = (count, len(sources)), min(0.5, 1.5 / len(sources))
    match = np.where(
        random.random(shape) < favour, random.uniform(0, _LUCKIEST, shape), random.exponential(STRANGER, shape)
    )
    density = np.exp(-match / STRANGER) / STRANGER
    weights = (density / ((1 - favour) * density + favour / _LUCKIEST)).prod(1)
    liveness = np.column_stack([source.alive(count, random) for source in sources.values()])
    return Attempts(tuple(sources), match + _MARGIN, liveness, np.full(shape, Truth.IMPOSTOR, np.int8)), weights


def assumed_attacks(sources: Mapping[str, Assumed], count: int, spoofs: int, random: np.random.Generator) -> Attempts:
    """Attacks in which that many samples are spoofs that match as well as their owner, and the rest a stranger's."""
    truth, drift = (
        attack_truths(count, len(sources), spoofs, random),
        draw_drift(count, random),
    )  # one maker, so one drift
    match, liveness = np.empty((2, *truth.shape))
    for column, source in enumerate(sources.values()):
        spoofed = truth[:, column] == Truth.SPOOF
        match[:, column] = np.where(
            spoofed, random.choice(source.genuine, count), _MARGIN + random.exponential(STRANGER, count)
        )
        liveness[:, column] = np.where(spoofed, source.drifted(drift, random), source.alive(count, random))
    return Attempts(tuple(sources), match, liveness, truth)


@dataclass(frozen=True, eq=False)
class Measured:
    """A site's own labelled samples, in order of attempt and then of trait."""

    samples: Pool
    attempt: Integers
    is_face: Integers

    def to_bytes(self) -> bytes:
        return Model(
            KIND,
            {},
            {
                "match": self.samples.match,
                "liveness": self.samples.liveness,
                "truth": self.samples.truth,
                "attempt": self.attempt,
                "is_face": self.is_face,
            },
        ).to_bytes()

    @classmethod
    def from_bytes(cls, content: bytes, with_liveness: bool) -> "Measured":
        arrays = Model.from_bytes(content, KIND, KIND).arrays
        liveness = np.where(with_liveness, arrays["liveness"], np.nan)
        return cls(Pool(arrays["match"], liveness, arrays["truth"]), arrays["attempt"], arrays["is_face"])

    def pool(self, trait: str) -> Pool:
        return self.samples[self.is_face == (trait == "face")]

    def attempts(self, sources: Sequence[str], traits: Sequence[str]) -> Attempts:
        """The whole attempts that had just these traits, which keep how one person's scores go together."""
        sizes, faces = np.bincount(self.attempt), np.bincount(self.attempt, self.is_face)
        chosen = self.samples[((sizes == len(traits)) & (faces == traits.count("face")))[self.attempt]]
        return assemble(dict.fromkeys(sources, chosen), np.arange(len(chosen.match)).reshape(-1, len(traits)))
