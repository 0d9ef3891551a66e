"""The earlier methods that Wild et al. name in section 2.1, in their plainest forms. See docs/fusion.md."""

import numpy as np

from livefuse.arrays import Floats
from livefuse.fusion.attempts import Attempts
from livefuse.fusion.pools import Pool
from livefuse.fusion.rule import Options, Parameters, Rule, Training
from livefuse.io.truth import Truth
from livefuse.metrics.curves import d_prime

_KINDS = (Truth.GENUINE, Truth.IMPOSTOR, Truth.SPOOF)
_NARROWEST = 0.03  # capped scores pile up at 0 and 1, and a density needs some width there
_GRID = np.linspace(-0.2, 1.2, 141)
_ATTACK_PRIOR = 0.01  # Rodrigues's alpha


def _classes(training: Training) -> list[list[Floats]]:
    """For each source and each of `_KINDS`, its (match, liveness) rows. Impostors stand in for absent spoofs."""
    classes = []
    for column in range(len(training.pools)):
        pool = Pool.from_source(training.attempts, column)
        points = np.column_stack([pool.match, pool.liveness])
        classes.append([points[pool.truth == (kind if pool.has(kind) else Truth.IMPOSTOR)] for kind in _KINDS])
    return classes


def _learn_gaussians(training: Training, _options: Options) -> Parameters:
    moments = [[(points.mean(0), points.std(0).clip(_NARROWEST)) for points in source] for source in _classes(training)]
    return {"gaussians": np.array(moments)}  # source, kind, mean or deviation, match or liveness


def _log_densities(scores: Floats, gaussians: Floats) -> Floats:
    """(kind, attempt, source)."""
    mean, deviation = gaussians.T[:, :, None]
    return np.asarray(-0.5 * ((scores - mean) / deviation) ** 2 - np.log(deviation))


def _belief_network(attempts: Attempts, parameters: Parameters, _options: Options) -> Floats:
    gaussians = parameters["gaussians"]
    joint = _log_densities(attempts.match, gaussians[..., 0]) + _log_densities(attempts.liveness, gaussians[..., 1])
    return np.asarray((joint[0] - np.logaddexp.reduce(joint)).sum(1))


def _extended_ratio(attempts: Attempts, parameters: Parameters, _options: Options) -> Floats:
    genuine, impostor, _ = _log_densities(attempts.match, parameters["gaussians"][..., 0])
    attacked = np.logaddexp(genuine, impostor) - np.log(2)  # a spoof works half of the time
    any_subset = (np.logaddexp(impostor, attacked) - np.log(2)).sum(1)
    hostile = np.logaddexp(np.log(1 - _ATTACK_PRIOR) + impostor.sum(1), np.log(_ATTACK_PRIOR) + any_subset)
    return np.asarray(genuine.sum(1) - hostile)


def _fuzzy_rules(attempts: Attempts, _parameters: Parameters, _options: Options) -> Floats:
    high, secure = attempts.match, attempts.liveness
    accept = np.minimum(high, secure).max(1)  # a high score from a secure source
    doubt = np.minimum(high, 1 - secure).max(1)  # a high score from an insecure one
    reject = (1 - high).max(1)  # any low score
    return np.asarray((accept + 0.25 * doubt) / (accept + doubt + reject))


def _learn_copulas(training: Training, _options: Options) -> Parameters:
    from scipy.ndimage import gaussian_filter1d
    from scipy.special import ndtri

    def marginal(scores: Floats) -> Floats:
        counts = np.bincount(np.searchsorted(_GRID, scores), minlength=len(_GRID))
        width = max(1.06 * scores.std() * len(scores) ** -0.2, _NARROWEST)  # Silverman's rule
        density = gaussian_filter1d(counts / len(scores), width / (_GRID[1] - _GRID[0])) + 1e-6
        return np.stack([np.log(density), ndtri((density.cumsum() - density / 2) / density.sum())])

    classes = _classes(training)
    marginals = np.array([[[marginal(axis) for axis in points.T] for points in source] for source in classes])
    correlations = np.zeros(marginals.shape[:2])
    for source, kind in np.ndindex(correlations.shape):
        normal = (np.interp(classes[source][kind][:, axis], _GRID, marginals[source, kind, axis, 1]) for axis in (0, 1))
        correlations[source, kind] = np.multiply(*normal).mean().clip(-0.95, 0.95)
    return {"marginals": marginals, "correlations": correlations}


def _copula_ratio(attempts: Attempts, parameters: Parameters, _options: Options) -> Floats:
    joint = np.empty((len(_KINDS), *attempts.match.shape))
    for (source, kind), rho in np.ndenumerate(parameters["correlations"]):
        (match, u), (liveness, v) = (
            [np.interp(scores[:, source], _GRID, table) for table in tables]
            for scores, tables in zip(
                (attempts.match, attempts.liveness), parameters["marginals"][source, kind], strict=True
            )
        )
        copula = (2 * rho * u * v - rho**2 * (u * u + v * v)) / (2 * (1 - rho**2)) - np.log(1 - rho**2) / 2
        joint[kind, :, source] = match + liveness + copula
    return np.asarray((joint[0] - np.logaddexp(joint[1], joint[2])).sum(1))


def _learn_stages(training: Training, _options: Options) -> Parameters:
    pairs = [(genuine[:, 0], impostor[:, 0]) for genuine, impostor, _ in _classes(training)]
    order = np.argsort([np.nan_to_num(d_prime(genuine=genuine, attack=impostor)) for genuine, impostor in pairs])
    return {
        "order": order,
        "bounds": np.array([sorted([genuine.min(), impostor.max()]) for genuine, impostor in pairs]),
    }


def _serial(attempts: Attempts, parameters: Parameters, _options: Options) -> Floats:
    *earlier, last = parameters["order"]
    fused = attempts.match[:, last]
    for source in reversed(earlier):  # so that the first stage to decide has the last word
        scores, (low, high) = attempts.match[:, source], parameters["bounds"][source]
        fused = np.select([scores > high, scores < low], [scores + 1, scores - 1], fused)
    return fused


MARASCO = Rule("Marasco's Bayesian belief network", _belief_network, _learn_gaussians, "unit")
RODRIGUES_RATIO = Rule("Rodrigues's extended likelihood ratio", _extended_ratio, _learn_gaussians, "unit", False)
RODRIGUES_FUZZY = Rule("Rodrigues's fuzzy rules, with liveness as each source's security", _fuzzy_rules, scale="unit")
POH = Rule("Poh's Bayesian classifier on Gaussian copulas", _copula_ratio, _learn_copulas, "unit")
AKHTAR = Rule("Akhtar's serial fusion: the first source that is sure decides", _serial, _learn_stages, "unit", False)
