"""Thresholds, asked for as rates."""

import math

import numpy as np

from livefuse.arrays import Floats
from livefuse.errors import InputError
from livefuse.metrics.rates import answered, check_rate, percent


def threshold_for(rate: float, *, attack: Floats, genuine: Floats | None = None) -> float:
    """A threshold that new attacks like these are expected to reach at no more than `rate`.

    It lies midway between the best attack that must be refused and the next higher score of either class. Missing
    scores are left out: an attacker simply tries again.
    """
    attack = answered(np.asarray(attack, np.float64))
    if attack.size == 0:
        raise InputError("a threshold needs the scores of some impostors or spoofs")
    # A new score beats the k-th best of n with probability k / (n + 1).
    rank = min(max(math.floor(check_rate(rate, "the rate") * (len(attack) + 1)), 1), len(attack))
    refused = float(np.partition(attack, -rank)[-rank])
    just_above = float(np.nextafter(refused, np.inf))
    scores = attack if genuine is None else np.concatenate([attack, genuine])
    higher = scores[scores > refused]
    return max(just_above, (refused + float(higher.min())) / 2) if higher.size else just_above


def weighted_threshold(rate: float, attack: Floats, weights: Floats) -> float:
    """The lowest threshold that at most `rate` of the attacks' weight reaches."""
    order = np.argsort(-attack)
    allowed = np.searchsorted(weights[order].cumsum(), rate * weights.sum(), "right")
    return float(np.nextafter(attack[order[min(int(allowed), len(order) - 1)]], np.inf))


def lowest_threshold(rate: float, attack: Floats) -> float:
    """The lowest threshold that accepts at most `rate` of these very scores: for describing a set, not for use."""
    allowed = math.floor(rate * len(attack) + 1e-9)
    return float(np.nextafter(np.sort(np.nan_to_num(attack, nan=-np.inf))[-allowed - 1], np.inf))


def enough_for(rate: float) -> int:
    """How many attacks, all refused, show `rate` with 95 % confidence: the rule of three."""
    return math.ceil(3 / rate)


def too_few_for(rate: float, count: int, measure: str, kind: str) -> list[str]:
    """A note, if `count` attacks are not enough."""
    needed = enough_for(rate)
    if count >= needed:
        return []
    return [
        f"The data is too small to support {measure} {percent(rate)}: it has {count:,} {kind} and needs {needed:,}."
    ]
