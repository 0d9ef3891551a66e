"""The default detectors' classifier: ridge regression on several histograms, together and each by itself."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from livefuse.arrays import Flags, Floats, Integers
from livefuse.liveness.linear import Learnt, Linear, choose, on_raw_features

_PENALTIES = (3e-6, 3e-5, 3e-4)
_APART = (0.0, 0.5)  # the weight of the histograms' own models, whose errors partly cancel, against the joint one
_FLOOR = 0.1  # of a histogram's mean variance, added to each bin's, so that a rare code is not blown up
_CHUNK = 4096


def block_ridge(blocks: Sequence[int], features: Floats, live: Flags, fold: Integers) -> Learnt:
    """`blocks` are the lengths of the histograms that make up the features. It learns from every view."""
    spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *blocks]))]

    def fit(rows: Flags) -> list[Linear]:
        scaled, target, mean, deviation = _prepare(features, live, rows, spans)
        joint = _ridge(scaled, target, [penalty * len(spans) for penalty in _PENALTIES])
        apart = np.hstack([_ridge(scaled[:, span], target, _PENALTIES) for span in spans]) / len(spans)
        mixed = np.concatenate([(1 - share) * joint + share * apart for share in _APART])
        return [on_raw_features(weights, np.zeros(1), mean, deviation) for weights in mixed]

    candidates = [{"penalty": penalty, "apart": share} for share in _APART for penalty in _PENALTIES]
    return choose(fit, candidates, features, live, fold)


def _prepare(
    features: Floats, live: Flags, rows: Flags, spans: Sequence[slice]
) -> tuple[Floats, Floats, Floats, Floats]:
    """A row for each view, weighted so that the classes count equally, with each block's variance summing to 1."""
    chosen, (_, views, length) = np.flatnonzero(rows), features.shape
    scaled = np.empty((len(chosen) * views, length), np.float32)
    for start in range(0, len(chosen), _CHUNK):  # in pieces, to hold only one copy
        scaled[start * views : (start + _CHUNK) * views] = features[chosen[start : start + _CHUNK]].reshape(-1, length)
    is_live = live[chosen].repeat(views)
    share = np.where(is_live, 0.5 / is_live.sum(), 0.5 / (~is_live).sum()).astype(np.float32)
    mean = share @ scaled
    scaled -= mean
    scaled *= np.sqrt(share)[:, None]
    variance = np.einsum("ij,ij->j", scaled, scaled) + np.float32(1e-12)
    deviation = np.empty_like(variance)
    for span in spans:
        floored = variance[span] + _FLOOR * variance[span].mean()
        deviation[span] = np.sqrt(floored * (variance[span] / floored).sum())
    scaled /= deviation
    return scaled, np.where(is_live, 1, -1).astype(np.float32) * np.sqrt(share), mean, deviation


def _ridge(rows: Floats, target: Floats, penalties: Sequence[float]) -> Floats:
    """The weights for each penalty, by whichever of the two normal equations is smaller."""
    from scipy.linalg import cho_factor, cho_solve

    dual = len(rows) < rows.shape[1]
    gram, right = (rows @ rows.T, target) if dual else (rows.T @ rows, target @ rows)
    solutions = []
    for penalty in penalties:
        system = gram.copy()
        system.flat[:: len(system) + 1] += penalty
        solutions.append(
            cho_solve(cho_factor(system.T, overwrite_a=True, check_finite=False), right, check_finite=False)
        )
    return np.asarray(np.array(solutions) @ rows if dual else solutions, np.float64)
