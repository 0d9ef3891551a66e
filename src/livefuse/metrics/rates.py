"""Counts, and the rates that follow from them.

Everywhere, a score equal to the threshold is accepted, and a missing score (NaN) never is.
"""

from dataclasses import dataclass

import numpy as np

from livefuse.arrays import Floats
from livefuse.errors import InputError

CONFIDENCE = 0.95
TAIL = (1 - CONFIDENCE) / 2


@dataclass(frozen=True)
class Rate:
    """`count` out of `total`."""

    count: int
    total: int

    @property
    def value(self) -> float:
        return self.count / self.total if self.total else float("nan")

    def interval(self) -> tuple[float, float]:
        """Clopper and Pearson's exact 95 % interval, which takes the trials as independent."""
        from scipy.special import betaincinv

        rest = self.total - self.count
        low = float(betaincinv(self.count, rest + 1, TAIL)) if self.count else 0.0
        return low, float(betaincinv(self.count + 1, rest, 1 - TAIL)) if rest else 1.0


def accepted(scores: Floats, threshold: float) -> Rate:
    return Rate(int(np.count_nonzero(scores >= threshold)), len(scores))


def rejected(scores: Floats, threshold: float) -> Rate:
    return Rate(len(scores) - accepted(scores, threshold).count, len(scores))


def answered(scores: Floats) -> Floats:
    """The scores that are not missing."""
    return scores[~np.isnan(scores)]


def check_scores(scores: Floats, kind: str) -> Floats:
    scores = np.asarray(scores, np.float64).ravel()
    if scores.size == 0:
        raise InputError(f"there are no {kind} scores, so their error rate cannot be measured")
    return scores


def check_rate(rate: float, name: str) -> float:
    if not 0 < rate < 1:
        raise InputError(f"{name} must be a fraction between 0 and 1, such as 0.001 for 0.1 %, not {rate:g}")
    return rate


def percent(rate: float) -> str:
    return f"{100 * rate:.3g} %"
