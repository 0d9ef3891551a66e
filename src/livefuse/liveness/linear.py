"""What every classifier comes down to once trained, and how its settings are chosen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from livefuse.arrays import Flags, Floats, Integers
from livefuse.fusion.logistic import fit_logistic, sigmoid


@dataclass(frozen=True, eq=False)
class Linear:
    """Hyperplanes over raw features. One gives the log-odds of "live"; several vote."""

    weights: Floats
    bias: Floats

    def margins(self, features: Floats) -> Floats:
        return np.asarray(features.astype(np.float64) @ self.weights.T + self.bias)

    def liveness(self, features: Floats) -> Floats:
        """NaN where a feature is not finite."""
        margins = self.margins(features)
        liveness = sigmoid(margins[:, 0]) if len(self.bias) == 1 else (margins > 0).mean(1)
        return np.where(np.isfinite(margins).all(1), liveness, np.nan)


@dataclass(frozen=True, eq=False)
class Learnt:
    """`held_out` is each training sample's liveness from a model that never saw its group."""

    model: Linear
    held_out: Floats
    loss: float
    chosen: dict[str, Any] = field(default_factory=dict)


# Features are (samples, views, features). The first view is the one that is judged; a classifier may learn from all.
Classifier = Callable[[Floats, Flags, Integers], Learnt]


def choose(
    fit: Callable[[Flags], Sequence[Linear]],
    candidates: Sequence[dict[str, Any]],
    features: Floats,
    live: Flags,
    fold: Integers,
) -> Learnt:
    """Cross-validate the candidates that `fit` trains on given rows; return the best, as a probability."""
    margins = np.empty((len(candidates), len(live)))
    for held_out in np.unique(fold):
        test = fold == held_out
        margins[:, test] = [model.margins(features[test, 0])[:, 0] for model in fit(~test)]
    calibrations = [platt(own, live) for own in margins]
    held_outs = [sigmoid(slope * own + shift) for own, (slope, shift) in zip(margins, calibrations, strict=True)]
    best = int(np.argmin([log_loss(liveness, live) for liveness in held_outs]))
    (slope, shift), final = calibrations[best], fit(np.ones_like(live))[best]
    model = Linear(slope * final.weights, slope * final.bias + shift)
    return Learnt(model, held_outs[best], log_loss(held_outs[best], live), candidates[best])


def platt(margins: Floats, live: Flags) -> tuple[float, float]:
    """The slope and shift from a margin to log-odds. Margins that say nothing give just under even odds."""
    spread = float(margins.std()) or 1.0
    doubt = 1 / (live.sum() + 2), 1 / ((~live).sum() + 2)
    scaled = margins[:, None] / spread
    (slope,), shift = fit_logistic(positive=scaled[live], negative=scaled[~live], penalty=np.zeros((1, 1)), doubt=doubt)
    return (slope / spread, shift) if slope > 1e-6 else (0.0, -1e-3)


def log_loss(liveness: Floats, live: Flags) -> float:
    """With the two classes in equal parts."""
    return -float(np.log(liveness[live] + 1e-3).mean() + np.log(1 - liveness[~live] + 1e-3).mean()) / 2


def standardised(features: Floats) -> tuple[Floats, Floats, Floats]:
    """The features with mean 0 and deviation 1, their mean and their deviation."""
    mean, deviation = features.mean(0, dtype=np.float64), features.std(0, dtype=np.float64)
    deviation[deviation < 1e-12] = 1
    return (features - mean) / deviation, mean, deviation


def on_raw_features(weights: Floats, bias: Floats, mean: Floats, deviation: Floats) -> Linear:
    """Fold the scaling into hyperplanes that were learnt on scaled features."""
    raw = np.atleast_2d(weights) / deviation
    return Linear(raw, bias - raw @ mean)
