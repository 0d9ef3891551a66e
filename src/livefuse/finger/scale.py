"""What a match score means. `benchmarks/fit_matcher.py` prints these constants."""

import numpy as np

from livefuse.arrays import Floats
from livefuse.metrics.rates import check_rate

DEFAULT_FMR = 0.001

# The weighted evidence that strangers reach at rates of 1, 0.5, 0.1, 0.01 and 0.001. Beyond, it is linear.
_ODDS = (-8.9, 1.0, 4.3, 7.0, 9.1)
_SCORES = (0.0, 3.0, 10.0, 20.0, 30.0)

# The scores of the same finger, at these shares of all such pairs.
_GENUINE_SHARES = (0, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 0.95, 1)
_GENUINE_SCORES = (2, 6, 9, 18, 32, 46, 59, 85, 113, 140, 178, 257)


def score_from_odds(odds: Floats) -> Floats:
    slope = (_SCORES[-1] - _SCORES[-2]) / (_ODDS[-1] - _ODDS[-2])
    return np.asarray(np.interp(odds, _ODDS, _SCORES) + slope * np.maximum(odds - _ODDS[-1], 0))


def threshold_at(fmr: float = DEFAULT_FMR) -> float:
    """The score that strangers reach at the rate `fmr`: a score is -10 log10 of that rate."""
    return float(-10 * np.log10(check_rate(fmr, "the false match rate")))


def typical_genuine_scores(count: int = 2000) -> Floats:
    """Evenly spread scores of genuine pairs, for a site that has none of its own."""
    return np.interp((np.arange(count) + 0.5) / count, _GENUINE_SHARES, _GENUINE_SCORES)
