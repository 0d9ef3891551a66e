"""Measures that weigh strangers and spoofs against each other."""

from typing import NamedTuple

import numpy as np

from livefuse.arrays import Floats
from livefuse.metrics.curves import every_threshold, share_accepted
from livefuse.metrics.rates import check_scores


class Classes(NamedTuple):
    genuine: Floats
    impostor: Floats
    spoof: Floats

    def errors(self, thresholds: Floats) -> tuple[Floats, Floats, Floats]:
        """FRR, FAR and SFAR at each threshold."""
        genuine, impostor, spoof = (
            share_accepted(check_scores(scores, kind), thresholds) for kind, scores in self._asdict().items()
        )
        return 1 - genuine, impostor, spoof


class Epsc(NamedTuple):
    """For each weight of spoofs among the attacks, the rates at the threshold that suits that weight."""

    spoof_weight: Floats
    weighted_error: Floats
    sfar: Floats


def a_dcf(
    scores: Classes,
    threshold: float | None = None,
    *,
    priors: tuple[float, float, float] = (0.9, 0.05, 0.05),
    costs: tuple[float, float, float] = (1, 10, 20),
) -> float:
    """The architecture-agnostic detection cost (Shim et al., Odyssey 2024) at `threshold`, or else its minimum.

    `priors` and `costs` are for genuine, impostor and spoof. At 1, a system is no better than a fixed answer.
    """
    weights = np.multiply(priors, costs)
    thresholds = every_threshold(*scores) if threshold is None else np.array([threshold])
    return float((weights @ np.stack(scores.errors(thresholds))).min() / min(weights[0], weights[1:].sum()))


def epsc(*, development: Classes, test: Classes, steps: int = 21) -> Epsc:
    """The expected performance and spoofability curve (Chingovska et al., IEEE TIFS 9(12), 2014), for beta = 0.5."""
    weights = np.linspace(0, 1, steps)
    candidates = every_threshold(*development)
    frr, far, sfar = development.errors(candidates)
    chosen = candidates[[np.abs(weight * sfar + (1 - weight) * far - frr).argmin() for weight in weights]]
    frr, far, sfar = test.errors(chosen)
    return Epsc(weights, (weights * sfar + (1 - weights) * far + frr) / 2, sfar)
