"""How much more alive the next attacker's spoofs may look than those that a detector was tried on.

Known spoofs flatter a detector. So a spoof's score is moved a random share of the way to a live one's.
"""

import numpy as np

from livefuse.arrays import Floats

_SHAPE = 4.2  # of a Beta(1, b) distribution: a fifth of the way on average, and past halfway once in eighteen


def draw_drift(count: int, random: np.random.Generator) -> Floats:
    return random.beta(1, _SHAPE, count)


def drifted(*, spoof: Floats, live: Floats, drift: Floats, random: np.random.Generator) -> Floats:
    """A score for each drift, from scores on a scale without ends, such as log-odds."""
    start, end = random.choice(spoof, len(drift)), random.choice(live, len(drift))
    return np.asarray(start + drift * np.maximum(end - start, 0))
