"""Median filtering, in one dimension and in two (Wild et al. 2016, equations 2 to 6)."""

from collections.abc import Callable
from functools import partial

import numpy as np

from livefuse.arrays import Flags, Floats
from livefuse.fusion.attempts import Attempts
from livefuse.fusion.logistic import fit_logistic
from livefuse.fusion.rule import Options, Parameters, Rule, Training
from livefuse.io.truth import Truth

_RIDGE = 1e-6
Centre = Callable[[Attempts, Options], Floats]


def median_filter(scores: Floats, options: Options) -> Floats:
    """For each row, the mean of the scores nearer than phi to their median; or the median, if there are none."""
    fixed, multiple = options.radius()
    median = np.median(scores, 1)
    near = np.abs(scores - median[:, None]) < fixed + multiple * scores.std(1, keepdims=True)
    return _mean_of(scores, near, median)


def one_median_filter(attempts: Attempts, options: Options) -> Floats:
    """The same for (match, liveness) points around their geometric median. The result has those two columns."""
    match, liveness = attempts.match, attempts.liveness
    if options.median == "geometric":
        from livefuse.fusion.geometric_median import geometric_median  # only this needs Numba, which is slow to import

        median_match, median_liveness = geometric_median(match, liveness)
    else:
        median_match, median_liveness = np.median(match, 1), np.median(liveness, 1)
    fixed, multiple = options.radius()
    variance = (match.var(1) + liveness.var(1)) / (2 if options.sigma == "pooled" else 1)
    radius = fixed + multiple * np.sqrt(variance)
    near = (match - median_match[:, None]) ** 2 + (liveness - median_liveness[:, None]) ** 2 < radius[:, None] ** 2
    return np.column_stack([_mean_of(match, near, median_match), _mean_of(liveness, near, median_liveness)])


def _mean_of(scores: Floats, near: Flags, otherwise: Floats) -> Floats:
    count = near.sum(1)
    return np.where(count > 0, np.einsum("ij,ij->i", scores, near) / np.maximum(count, 1), otherwise)


def _plain_mean(attempts: Attempts, _options: Options) -> Floats:
    return np.column_stack([attempts.match.mean(1), attempts.liveness.mean(1)])


def _learn_line(centre: Centre, training: Training, options: Options) -> Parameters:
    """The line between genuine attempts and attacks: a unit normal, neither part of it negative, and an offset."""
    attempts = training.attempts
    if options.most_spoofs is not None:
        attempts = attempts[attempts.spoofs <= options.most_spoofs]
    points, genuine = centre(attempts, options), attempts.verdict == Truth.GENUINE
    if options.line == "svm":
        from sklearn.svm import LinearSVC

        machine = LinearSVC(class_weight="balanced", dual=False).fit(points, genuine)
        normal, offset = machine.coef_[0].clip(0), machine.intercept_[0]
    else:
        normal, offset = fit_logistic(positive=points[genuine], negative=points[~genuine], penalty=_RIDGE * np.eye(2))
    return {"line": np.append(normal, offset) / (np.hypot(*normal) or 1)}


def _distance_to_line(centre: Centre, attempts: Attempts, parameters: Parameters, options: Options) -> Floats:
    return np.asarray((centre(attempts, options) * parameters["line"][:2]).sum(1) + parameters["line"][2])


MEDIAN_FILTER = Rule(
    "The mean of the match scores near their median",
    lambda attempts, _, options: median_filter(attempts.match, options),
    uses_liveness=False,
    has_radius=True,
)
ONE_MEDIAN = Rule(
    "The mean of the (match, liveness) points near their geometric median, against a learnt line",
    partial(_distance_to_line, one_median_filter),
    partial(_learn_line, one_median_filter),
    has_radius=True,
)
SUM_AND_LINE = Rule(
    "The mean (match, liveness) point, against a learnt line",
    partial(_distance_to_line, _plain_mean),
    partial(_learn_line, _plain_mean),
)
