"""From a raw score to a log-likelihood ratio, by a curve that never falls and that stays level beyond the data."""

import numpy as np

from livefuse.arrays import Floats
from livefuse.fusion.drift import draw_drift, drifted
from livefuse.fusion.logistic import fit_logistic, log_odds, sigmoid

KNOTS = 64
_PIECES = 8
_SUMMARY = 1000  # evenly spaced quantiles stand for a larger class
_STIFFNESS = 0.3  # against bends, per sample: little data gives nearly a straight line


def fit_calibration(*, positive: Floats, negative: Floats, wary: bool = False) -> Floats:
    """The curve, as a row of `KNOTS` scores over a row of their log-likelihood ratios.

    With `wary`, the negatives are spoofs, and later ones are expected to drift towards the positives.
    """
    doubt = 1 / (len(positive) + 2), 1 / (len(negative) + 2)
    stiffness = _STIFFNESS / min(len(positive), len(negative))
    positive, negative = _summary(positive), _summary(negative)
    # Probabilities crowd at 0 and 1, and their log-odds do not.
    least, most = min(positive.min(), negative.min()), max(positive.max(), negative.max())
    start = -1 if least < 0 else 0  # a chance of being a spoof arrives negated
    bounded = start <= least and most <= start + 1
    higher, lower = (log_odds(scores - start) if bounded else scores for scores in (positive, negative))
    if wary:
        random = np.random.default_rng(0)
        lower = _summary(drifted(spoof=lower, live=higher, drift=draw_drift(20 * _SUMMARY, random), random=random))
    low, high = (
        min(np.quantile(higher, 0.002), np.quantile(lower, 0.02)),
        max(np.quantile(higher, 0.98), np.quantile(lower, 0.998)),
    )
    if high <= low:
        low, high = min(higher.min(), lower.min()), max(higher.max(), lower.max())
    if high <= low:
        return np.stack([positive[0] + np.arange(KNOTS), np.zeros(KNOTS)])

    def ramps(scores: Floats) -> Floats:
        return np.asarray(((scores[:, None] - low) / (high - low) * _PIECES - np.arange(_PIECES)).clip(0, 1))

    bends = np.diff(np.eye(_PIECES), axis=0)
    slopes, bias = fit_logistic(
        positive=ramps(higher), negative=ramps(lower), penalty=stiffness * bends.T @ bends, doubt=doubt
    )
    knots = np.linspace(low, high, KNOTS)
    return np.stack([start + sigmoid(knots) if bounded else knots, ramps(knots) @ slopes + bias])


def calibrated(scores: Floats, curve: Floats) -> Floats:
    return np.asarray(np.interp(scores, curve[0], curve[1]))


def _summary(scores: Floats) -> Floats:
    return scores if len(scores) <= _SUMMARY else np.quantile(scores, (np.arange(_SUMMARY) + 0.5) / _SUMMARY)
