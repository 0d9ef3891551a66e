"""Logistic regression in which a higher score can only ever help."""

import numpy as np

from livefuse.arrays import Floats


def sigmoid(odds: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))


def log_odds(probability: Floats) -> Floats:
    bounded = probability.clip(1e-9, 1 - 1e-9)
    return np.asarray(np.log(bounded / (1 - bounded)))


def fit_logistic(
    *, positive: Floats, negative: Floats, penalty: Floats, doubt: tuple[float, float] = (0, 0)
) -> tuple[Floats, float]:
    """Weights, none negative, and a bias that give the log-likelihood ratio of the two classes of rows.

    `weights @ penalty @ weights` is added to the mean loss. `doubt` is the chance that a row of each class is of the
    other: Platt's way to keep classes that do not overlap from looking infinitely far apart.
    """
    from scipy.optimize import minimize

    rows = np.concatenate([positive, negative])
    centre = (positive.mean(0) + negative.mean(0)) / 2
    rows = np.column_stack([rows - centre, np.ones(len(rows))])
    sizes = [len(positive), len(negative)]
    target, share = np.repeat([1 - doubt[0], doubt[1]], sizes), np.repeat(0.5 / np.array(sizes), sizes)

    def loss(solution: Floats) -> tuple[float, Floats]:
        odds, pull = rows @ solution, penalty @ solution[:-1]
        value = share @ (np.logaddexp(0, odds) - target * odds) + solution[:-1] @ pull
        return value, (share * (sigmoid(odds) - target)) @ rows + np.append(2 * pull, 0)

    bounds = [(0, None)] * len(centre) + [(None, None)]
    options = {"ftol": 1e-13, "gtol": 1e-9, "maxiter": 500}
    solution = minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return solution[:-1], float(solution[-1] - solution[:-1] @ centre)
