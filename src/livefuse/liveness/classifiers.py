"""The classifiers of the two papers."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from livefuse.arrays import Flags, Floats, Integers
from livefuse.liveness.linear import Learnt, Linear, choose, log_loss, on_raw_features, standardised

_COSTS = (1.0, 0.01, 0.001)
REPLICATES = 100
_KEPT_VARIANCE = 0.99


def linear_svm(features: Floats, live: Flags, fold: Integers) -> Learnt:
    """A linear SVM on standardised features, with its cost chosen by cross-validation."""

    def fit(rows: Flags) -> list[Linear]:
        scaled, mean, deviation = standardised(features[rows, 0])
        gram = scaled @ scaled.T if len(scaled) < scaled.shape[1] else None
        return [on_raw_features(*_svm(scaled, live[rows], cost, gram), mean, deviation) for cost in _COSTS]

    return choose(fit, [{"cost": cost} for cost in _COSTS], features, live, fold)


def selecting_svm(features: Floats, live: Flags, fold: Integers) -> Learnt:
    """A linear SVM on the best few features. Each fold ranks them for itself, and cross-validation says how many."""

    def fit(rows: Flags) -> list[Linear]:
        scaled, mean, deviation = standardised(features[rows, 0])
        order, models = _forward_selection(scaled, live[rows]), []
        for count in range(1, len(order) + 1):
            weights = np.zeros(len(order))
            weights[order[:count]], bias = _svm(scaled[:, order[:count]], live[rows], 1.0)
            models.append(on_raw_features(weights, bias, mean, deviation))
        return models

    learnt = choose(fit, [{}] * features.shape[2], features, live, fold)
    return replace(learnt, chosen={"features": np.flatnonzero(learnt.model.weights[0]).tolist()})


def bagging(features: Floats, live: Flags, fold: Integers) -> Learnt:
    """Wild et al.'s ensemble: PCA, then logistic regression, a perceptron and an SVM on 100 bootstrap samples."""
    held_out = np.empty(len(live))
    for number in np.unique(fold):
        test = fold == number
        held_out[test] = _bag(features[~test, 0], live[~test]).liveness(features[test, 0])
    return Learnt(_bag(features[:, 0], live), held_out, log_loss(held_out, live))


def _svm(scaled: Floats, live: Flags, cost: float, gram: Floats | None = None) -> tuple[Floats, Floats]:
    from sklearn.svm import SVC, LinearSVC

    if gram is None:
        with _roughly():
            machine = LinearSVC(C=cost, class_weight="balanced", dual=False, tol=1e-3).fit(scaled, live)
        return machine.coef_[0], machine.intercept_
    machine = SVC(C=cost, kernel="precomputed", class_weight="balanced").fit(gram, live)
    return machine.dual_coef_[0] @ scaled[machine.support_], machine.intercept_


def _forward_selection(scaled: Floats, live: Flags) -> list[int]:
    """The features in the order in which each adds most to a least-squares fit of the classes."""
    order: list[int] = []
    residual, rest = live - live.mean(), scaled.copy()
    for _ in range(scaled.shape[1]):
        lengths = np.square(rest).sum(0) + 1e-9
        gain = (residual @ rest) ** 2 / lengths
        gain[order] = -1
        order.append(best := int(gain.argmax()))
        rest = rest - np.outer(rest[:, best], rest[:, best] @ rest / lengths[best])
    return order


def _bag(features: Floats, live: Flags) -> Linear:
    from sklearn.decomposition import PCA
    from sklearn.linear_model import LogisticRegression, Perceptron
    from sklearn.svm import LinearSVC

    scaled, mean, deviation = standardised(features)
    axes = PCA(_KEPT_VARIANCE).fit(scaled).components_
    axes /= (scaled @ axes[0]).std()
    points, random = scaled @ axes.T, np.random.default_rng(0)
    members = []
    for replicate in range(REPLICATES):
        # Each class is drawn apart and as often as the other, so that the votes do not lean to the larger one.
        drawn = np.concatenate([random.choice(np.flatnonzero(side), len(live) // 2) for side in (live, ~live)])
        rows, times = np.unique(drawn, return_counts=True)
        with _roughly():
            members += [
                LogisticRegression(solver="liblinear", tol=1e-2).fit(points[rows], live[rows], times),
                Perceptron(random_state=replicate).fit(points[drawn], live[drawn]),
                LinearSVC(tol=1e-2, dual=False).fit(points[rows], live[rows], times),
            ]
    weights, bias = (
        np.vstack([member.coef_ for member in members]),
        np.hstack([member.intercept_ for member in members]),
    )
    return on_raw_features(weights @ axes, bias, mean, deviation)


@contextmanager
def _roughly() -> Iterator[None]:
    """A hyperplane that has not quite converged classifies as well as one that has."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield
