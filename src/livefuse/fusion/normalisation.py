"""Bringing every source's scores to one scale. Each method learns from a class that should score high and one low."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from livefuse.arrays import Array, Floats
from livefuse.fusion.attempts import Attempts
from livefuse.fusion.calibration import calibrated, fit_calibration
from livefuse.fusion.logistic import sigmoid
from livefuse.fusion.pools import Pool
from livefuse.io.truth import Truth

CAP = 0.01  # the share of each class that min-max lets fall beyond its end of the scale


class Normalisation(NamedTuple):
    learn: Callable[[Floats, Floats], Floats]
    apply: Callable[[Floats, Floats], Floats]
    bounded: bool  # whether it gives values from 0 to 1


def _range(high: Floats, low: Floats) -> Floats:
    start, end = np.quantile(low, CAP), np.quantile(high, 1 - CAP)
    if end <= start:
        start, end = min(low.min(), high.min()), max(low.max(), high.max())
    return np.array([start, end - start or 1.0])


def _moments(high: Floats, low: Floats) -> Floats:
    """The mean and deviation of the two classes in equal parts, however many rows each has."""
    variance = (high.var() + low.var()) / 2 + ((high.mean() - low.mean()) / 2) ** 2
    return np.array([(high.mean() + low.mean()) / 2, np.sqrt(variance) or 1.0])


def _shifted(scores: Floats, fitted: Floats) -> Floats:
    return np.asarray((scores - fitted[0]) / fitted[1])


NORMALISATIONS = {
    "min-max": Normalisation(_range, lambda scores, fitted: _shifted(scores, fitted).clip(0, 1), True),
    "z-score": Normalisation(_moments, _shifted, False),
    "tanh": Normalisation(_moments, lambda scores, fitted: (1 + np.tanh(_shifted(scores, fitted))) / 2, True),
    "llr": Normalisation(lambda high, low: fit_calibration(positive=high, negative=low), calibrated, False),
}


def learn_normalisation(name: str, pools: list[Pool]) -> dict[str, Array]:
    learn = NORMALISATIONS[name].learn
    fitted = {}
    for column, pool in enumerate(pools):
        fitted[f"scale/match/{column}"] = learn(pool.matches(Truth.GENUINE), pool.matches(Truth.IMPOSTOR))
        if pool.has_liveness:
            probabilities = name == "min-max" and pool.live.min() >= 0 and pool.live.max() <= 1 and pool.fake.min() >= 0
            fitted[f"scale/liveness/{column}"] = np.array([0.0, 1.0]) if probabilities else learn(pool.live, pool.fake)
    return fitted


def normalise(name: str, fitted: dict[str, Array], attempts: Attempts, *, bounded: bool) -> Attempts:
    """A source without liveness gets 1. With `bounded`, a scale without ends is squashed between 0 and 1."""
    method = NORMALISATIONS[name]
    scaled = {}
    for kind, scores in (("match", attempts.match), ("liveness", attempts.liveness)):
        columns = np.ones(scores.shape)
        for column in range(scores.shape[1]):
            if (own := fitted.get(f"scale/{kind}/{column}")) is not None:
                values = method.apply(scores[:, column], own)
                columns[:, column] = sigmoid(values) if bounded and not method.bounded else values
        scaled[kind] = columns
    return replace(attempts, match=scaled["match"], liveness=scaled["liveness"])
