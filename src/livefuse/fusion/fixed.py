"""Kittler's fixed rules, and the simple uses of liveness in Wild et al. 2016, sections 4.4 and 4.8."""

import numpy as np

from livefuse.arrays import Floats
from livefuse.fusion.attempts import Attempts
from livefuse.fusion.rule import Options, Parameters, Rule

FUZZY_TURN = 0.4  # the paper's distance of 0.6


def sharpened_liveness(*, match: Floats, liveness: Floats) -> Floats:
    """Section 4.4's fuzzy product, on scores from 0 to 1. Spoofs match middlingly; owners and strangers do not."""
    return np.asarray(1 - (1 - liveness) * np.where(match >= FUZZY_TURN, 1 - match, match))


def _fuzzy_product(attempts: Attempts, _parameters: Parameters, _options: Options) -> Floats:
    return np.asarray((attempts.match * sharpened_liveness(match=attempts.match, liveness=attempts.liveness)).mean(1))


def _reject(attempts: Attempts, _parameters: Parameters, options: Options) -> Floats:
    return np.where(attempts.liveness.min(1) >= options.liveness_threshold, attempts.match.mean(1), 0)


SUM = Rule("The mean match score", lambda attempts, *_: attempts.match.mean(1), uses_liveness=False)
MEDIAN = Rule("The median match score", lambda attempts, *_: np.median(attempts.match, 1), uses_liveness=False)
MIN = Rule("The lowest match score", lambda attempts, *_: attempts.match.min(1), uses_liveness=False)
MAX = Rule("The highest match score", lambda attempts, *_: attempts.match.max(1), uses_liveness=False)
PRODUCT = Rule(
    "One less the product of the distances",
    lambda attempts, *_: 1 - (1 - attempts.match).prod(1),
    scale="unit",
    uses_liveness=False,
)
REJECT = Rule("The sum rule, but 0 if any sample's liveness is below a threshold", _reject, scale="unit")
FUZZY_PRODUCT = Rule(
    "The mean of match times liveness, which the match score sharpens",
    _fuzzy_product,
    scale="unit",
    match_overrides_liveness=True,
)
