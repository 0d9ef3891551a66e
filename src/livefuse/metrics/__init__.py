"""Counts, rates and curves. A score equal to the threshold is accepted, and a missing one never is."""

from livefuse.metrics.costs import Classes, a_dcf, epsc
from livefuse.metrics.curves import d_prime, eer, equal_error, error_curve
from livefuse.metrics.measures import Evaluation, measure_liveness, measure_verification
from livefuse.metrics.rates import Rate, accepted, rejected
from livefuse.metrics.thresholds import threshold_for
from livefuse.metrics.trials import Trials

__all__ = [
    "Classes",
    "Evaluation",
    "Rate",
    "Trials",
    "a_dcf",
    "accepted",
    "d_prime",
    "eer",
    "epsc",
    "equal_error",
    "error_curve",
    "measure_liveness",
    "measure_verification",
    "rejected",
    "threshold_for",
]
