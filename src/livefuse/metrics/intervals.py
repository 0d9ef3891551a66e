"""Confidence intervals that respect how scores depend on each other, by resampling people or fingers."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from livefuse.arrays import Flags, Floats, Integers
from livefuse.metrics.rates import TAIL, Rate, answered

REPLICATES = 500
_UNITS = 2048  # more people than this are resampled in random bundles, which changes nothing but the cost
_STEPS = 150


@dataclass(frozen=True, eq=False)
class Scores:
    """The scores of one class. `units`, of shape (scores, k), numbers the people or fingers that each one rests on."""

    values: Floats
    units: Integers | None = None

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, chosen: Flags) -> "Scores":
        return Scores(self.values[chosen], None if self.units is None else self.units[chosen])

    def answered(self) -> "Scores":
        return self[~np.isnan(self.values)]

    def resampled_shares(self, thresholds: Floats) -> Floats:
        """The share accepted at each threshold, (thresholds, replicates). NaN where a replicate drew nobody."""
        from scipy.sparse import coo_array

        reached = np.where(np.isnan(self.values), 0, np.searchsorted(thresholds, self.values, "right"))
        kind, weights = self._weights
        drawn = coo_array((np.ones(len(self), "f4"), (reached, kind)), (len(thresholds) + 1, len(weights))) @ weights
        at_least = drawn[::-1].cumsum(0, dtype=np.float64)[::-1]
        return np.asarray(at_least[1:] / np.where(at_least[0] > 0, at_least[0], np.nan))

    @cached_property
    def _weights(self) -> tuple[Integers, Floats]:
        """Each score's combination of units, and how often each replicate holds each combination."""
        assert self.units is not None
        draws = _draws()
        if self.units.shape[1] == 1:
            return self.units[:, 0] % _UNITS, draws
        weights = np.ones((len(self), REPLICATES), np.float32)
        ordered = np.sort(self.units % _UNITS, axis=1)
        for column in range(ordered.shape[1]):
            fresh = ordered[:, column] != ordered[:, column - 1] if column else slice(None)
            weights[fresh] *= draws[ordered[fresh, column]]
        return np.arange(len(self)), weights


def acceptance_interval(scores: Scores, threshold: float, rate: Rate) -> tuple[float, float]:
    """The interval of `rate`, the share of `scores` accepted: the exact one, widened where resampling says so."""
    low, high = rate.interval()
    if scores.units is None or rate.total == 0:
        return low, high
    return _widened(low, high, scores.resampled_shares(np.array([threshold]))[0])


def eer_interval(genuine: Scores, attack: Scores, eer: float) -> tuple[float, float]:
    """The interval of an equal error rate. Resampling never invents an error, so exact binomial limits widen it."""
    limits = np.mean([Rate(round(eer * len(side)), len(side)).interval() for side in (genuine, attack)], axis=0)
    low, high = min(eer, float(limits[0])), max(eer, float(limits[1]))
    if genuine.units is None or min(len(answered(side.values)) for side in (genuine, attack)) == 0:
        return low, high
    tails = np.concatenate([[0], np.geomspace(1e-5, 1, _STEPS)])
    steps = [np.quantile(answered(genuine.values), tails), np.quantile(answered(attack.values), 1 - tails)]
    thresholds = np.unique(np.concatenate([steps[0], np.nextafter(steps[1], np.inf)]))
    rejected, accepted = 1 - genuine.resampled_shares(thresholds), attack.resampled_shares(thresholds)
    closest = np.nan_to_num(np.abs(rejected - accepted)).argmin(0), np.arange(REPLICATES)
    return _widened(low, high, (rejected[closest] + accepted[closest]) / 2)


def _widened(low: float, high: float, replicates: Floats) -> tuple[float, float]:
    lowest, highest = np.quantile(answered(replicates), [TAIL, 1 - TAIL])
    return min(low, float(lowest)), max(high, float(highest))


@cache
def _draws() -> Floats:
    """How often each replicate draws each unit: the Poisson bootstrap. Fixed, so that classes share it."""
    return np.random.default_rng(0).poisson(1, (_UNITS, REPLICATES)).astype(np.float32)
