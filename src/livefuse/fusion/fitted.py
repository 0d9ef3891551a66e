"""A rule with all that it has learnt: from raw scores to one fused score."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from livefuse.arrays import Floats
from livefuse.errors import InputError, check_choice
from livefuse.fusion.attempts import Attempts
from livefuse.fusion.normalisation import learn_normalisation, normalise
from livefuse.fusion.rule import Options, Parameters, Training
from livefuse.fusion.rules import RULES
from livefuse.io.truth import Truth
from livefuse.metrics.curves import eer
from livefuse.metrics.trials import number_names
from livefuse.parallel import parallel_map

RADII = ("0.5sigma", "1sigma", "1.5sigma", "2sigma", "3sigma", "0.1", "0.2", "0.4", "0.7")
_BATCH = 1 << 15  # attempts at a time: their temporaries stay in cache
_FOLDS = 3
_TUNING_ATTEMPTS = 30_000


@dataclass(frozen=True, eq=False)
class FittedRule:
    name: str
    options: Options
    sources: tuple[str, ...]
    has_liveness: tuple[bool, ...]
    parameters: Parameters

    @classmethod
    def fit(cls, name: str, training: Training, options: Options) -> "FittedRule":
        rule = RULES[check_choice("rule", name, RULES)]
        if options.phi == "auto":
            options = (
                tune(name, training, radius_choices(options)) if rule.has_radius else replace(options, phi=Options.phi)
            )
        pools = list(training.pools.values())
        scales = {} if rule.scale == "raw" else learn_normalisation(options.normalisation, pools)
        unlearnt = cls(name, options, tuple(training.pools), tuple(pool.has_liveness for pool in pools), scales)
        attempts = unlearnt.scaled(training.attempts[training.attempts.complete(unlearnt.has_liveness)])
        return replace(unlearnt, parameters=scales | rule.learn(Training(attempts, training.pools), options))

    def score(self, attempts: Attempts) -> Floats:
        """The fused scores. An attempt that lacks a score gets NaN, which no threshold accepts."""
        if set(attempts.sources) != set(self.sources):
            raise InputError(
                f"the rule fuses {', '.join(self.sources)}, but the scores are of {', '.join(attempts.sources)}"
            )
        attempts = attempts.with_sources(self.sources)
        batches = parallel_map(
            lambda start: self._fuse(attempts[start : start + _BATCH]), range(0, len(attempts), _BATCH)
        )
        return np.concatenate([np.empty(0), *batches])

    def describe(self) -> dict[str, Any]:
        """All but the parameters, as JSON."""
        return {
            "rule": self.name,
            "options": asdict(self.options),
            "sources": self.sources,
            "liveness": self.has_liveness,
        }

    @classmethod
    def restore(cls, described: dict[str, Any], parameters: Parameters) -> "FittedRule":
        name, options = check_choice("rule", described["rule"], RULES), Options(**described["options"])
        return cls(name, options, tuple(described["sources"]), tuple(described["liveness"]), parameters)

    def _fuse(self, attempts: Attempts) -> Floats:
        complete = attempts.complete(self.has_liveness)
        fused = np.full(len(attempts), np.nan)
        if complete.any():
            whole = self.scaled(attempts if complete.all() else attempts[complete])
            fused[complete] = RULES[self.name].fuse(whole, self.parameters, self.options)
        return fused

    def scaled(self, attempts: Attempts) -> Attempts:
        scale = RULES[self.name].scale
        if scale == "raw":
            return attempts
        return normalise(self.options.normalisation, self.parameters, attempts, bounded=scale == "unit")


def radius_choices(options: Options) -> list[Options]:
    pooled = [replace(options, phi=phi, sigma="pooled") for phi in RADII]
    return pooled + [replace(own, sigma="radial") for own in pooled if "sigma" in own.phi]


def tune(name: str, training: Training, candidates: Sequence[Options]) -> Options:
    """The options with the lowest equal error rate, averaged over m, in cross-validation by person."""
    attempts = training.attempts[:: len(training.attempts) // _TUNING_ATTEMPTS + 1]
    fold = (np.arange(len(attempts)) if attempts.person is None else number_names(attempts.person)) % _FOLDS
    genuine = attempts.verdict == Truth.GENUINE
    if any(len(set(fold[side])) < 2 for side in (genuine, ~genuine)):
        raise InputError("there are too few people or attempts to choose phi by cross-validation; give --phi a value")

    def error(options: Options) -> float:
        scores = np.empty(len(attempts))
        for held_out in range(_FOLDS):
            fitted = FittedRule.fit(name, Training(attempts[fold != held_out], training.pools), options)
            scores[fold == held_out] = fitted.score(attempts[fold == held_out])
        attacks = attempts.trials(scores).by_spoofs().values()
        return float(np.mean([eer(genuine=scores[genuine], attack=attack.values) for attack in attacks]))

    return candidates[int(np.argmin(parallel_map(error, candidates)))]
