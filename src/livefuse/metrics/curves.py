"""How the two kinds of error trade against each other as the threshold moves."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from livefuse.arrays import Floats
from livefuse.metrics.rates import answered, check_scores

_SAMPLE = 50_000  # scores from each class that suffice to bracket a crossing


class Curve(NamedTuple):
    """Both error rates at rising thresholds. ROC plots 1 - `rejected` against `accepted`, and DET `rejected`."""

    thresholds: Floats
    accepted: Floats  # the share of attacks
    rejected: Floats  # the share of genuine attempts


class Crossing(NamedTuple):
    rate: float
    threshold: float


def eer(*, genuine: Floats, attack: Floats) -> float:
    """The equal error rate: the mean of the two rates where they are closest. Missing scores count as rejected."""
    return equal_error(genuine=genuine, attack=attack).rate


def equal_error(*, genuine: Floats, attack: Floats) -> Crossing:
    """The equal error rate, and a threshold that gives it."""
    genuine, attack = check_scores(genuine, "genuine"), check_scores(attack, "impostor or spoof")
    if len(genuine) + len(attack) > 10 * _SAMPLE:
        # Only the scores near the crossing need sorting. A sample says where that is; counting all of them confirms it.
        rough = error_curve(
            genuine=genuine[:: len(genuine) // _SAMPLE + 1], attack=attack[:: len(attack) // _SAMPLE + 1]
        )
        ends = np.searchsorted(rough.rejected - rough.accepted, [-0.01, 0.01]) + np.array([-1, 0])
        low, high = rough.thresholds[ends.clip(0, len(rough.thresholds) - 1)]
        if crossing := _cross_between(genuine, attack, low, high):
            return crossing
    return _cross_between(genuine, attack, -np.inf, np.inf) or _lenient_end(genuine, attack)


def error_curve(*, genuine: Floats, attack: Floats, thresholds: Floats | None = None) -> Curve:
    """The rates at `thresholds`; by default at every score, and just above the highest."""
    genuine, attack = check_scores(genuine, "genuine"), check_scores(attack, "impostor or spoof")
    if thresholds is None:
        thresholds = every_threshold(genuine, attack)
    return Curve(thresholds, share_accepted(attack, thresholds), 1 - share_accepted(genuine, thresholds))


def every_threshold(*classes: Floats) -> Floats:
    scores = np.unique(answered(np.concatenate(classes)))
    return np.append(scores, np.nextafter(scores[-1], np.inf)) if scores.size else np.zeros(1)


def share_accepted(scores: Floats, thresholds: Floats) -> Floats:
    ordered = np.sort(answered(scores))
    return (len(ordered) - np.searchsorted(ordered, thresholds)) / len(scores)


def d_prime(*, genuine: Floats, attack: Floats) -> float:
    """The distance between the two means, in standard deviations (Wild et al. 2016, section 4.1)."""
    genuine, attack = answered(genuine), answered(attack)
    if min(len(genuine), len(attack)) == 0 or (spread := np.sqrt((genuine.var() + attack.var()) / 2)) == 0:
        return float("nan")
    return float(abs(genuine.mean() - attack.mean()) / spread)


def looks_reversed(*, genuine: Floats, attack: Floats) -> bool:
    """Whether attacks outscore genuine attempts clearly, and by more than chance: the mark of distances."""
    genuine, attack = (answered(scores[:: len(scores) // _SAMPLE + 1]) for scores in (genuine, attack))
    if min(len(genuine), len(attack)) == 0:
        return False
    attack = np.sort(attack)
    wins = (np.searchsorted(attack, genuine) + np.searchsorted(attack, genuine, "right")).mean() / (2 * len(attack))
    chance = np.sqrt((len(genuine) + len(attack) + 1) / (12 * len(genuine) * len(attack)))  # Mann and Whitney's
    return bool(wins < 0.5 - min(max(0.1, 2 * chance), 0.45))


def _cross_between(genuine: Floats, attack: Floats, low: float, high: float) -> Crossing | None:
    """The crossing, if the rates change order between `low` and `high`."""
    near_genuine, genuine_beyond = _window(genuine, low, high)
    near_attack, attack_beyond = _window(attack, low, high)

    def rates(threshold: float) -> tuple[float, float]:
        passed = genuine_beyond + len(near_genuine) - int(near_genuine.searchsorted(threshold))
        slipped = attack_beyond + len(near_attack) - int(near_attack.searchsorted(threshold))
        return (len(genuine) - passed) / len(genuine), slipped / len(attack)

    def gap(threshold: float) -> float:
        refused, slipped = rates(threshold)
        return refused - slipped

    # The crossing lies at the highest score that still accepts too much, or in the gap above it.
    lenient = [
        scores[place - 1] for scores in (near_genuine, near_attack) if (place := bisect_left(scores, 0.0, key=gap)) > 0
    ]
    if not lenient or gap(above := float(np.nextafter(at := float(max(lenient)), np.inf))) < 0:
        return None
    if abs(gap(at)) < abs(gap(above)):
        return Crossing(sum(rates(at)) / 2, at)
    higher = [
        scores[place]
        for scores in (near_genuine, near_attack)
        if (place := int(scores.searchsorted(above))) < len(scores)
    ]
    if not higher and genuine_beyond + attack_beyond:
        return None
    return Crossing(sum(rates(above)) / 2, max(above, float(at + min(higher, default=above)) / 2))


def _window(scores: Floats, low: float, high: float) -> tuple[Floats, int]:
    """The scores from `low` to `high` in order, and the number above them."""
    beyond = scores > high
    return np.sort(scores[(scores >= low) & ~beyond]), int(np.count_nonzero(beyond))


def _lenient_end(genuine: Floats, attack: Floats) -> Crossing:
    """So many scores are missing that the rates never meet. Their mean would flatter, so give the larger."""
    return Crossing(float(np.isnan(genuine).mean()), float(every_threshold(genuine, attack)[0]))
