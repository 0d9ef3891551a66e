"""Evidence that allows for a sample's quality and for who is claimed, where cross-validation shows that this helps."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from livefuse.arrays import Array, Flags, Floats, Integers
from livefuse.fusion.calibration import calibrated, fit_calibration

_POOR = 1 / 3  # the share of samples, lowest in quality, that get a curve of their own
_FEWEST = 40  # samples of each class, in each part
_GAIN = 0.97  # the held-out loss must fall to this share of the plain curve's


@dataclass(frozen=True, eq=False)
class Samples:
    """One source's scores of one kind. `quality` is NaN and `person` 0 where unknown."""

    score: Floats
    quality: Floats | None = None
    person: Integers | None = None

    def __getitem__(self, chosen: Flags) -> "Samples":
        return Samples(*(None if own is None else own[chosen] for own in vars(self).values()))  # type: ignore[arg-type]


Evidence = dict[str, Array]  # "curve"; perhaps "poor", "good" and "split"; perhaps "people" and "offsets"


def person_keys(names: Array | None) -> Integers | None:
    """Numbers that stand for names, so that a model holds none."""
    if names is None:
        return None
    keys = {name: name and zlib.crc32(name.encode()) << 31 | zlib.adler32(name.encode()) >> 1 for name in set(names)}
    return np.fromiter((keys[name] or 0 for name in names), np.int64, len(names))


def log_ratio(samples: Samples, evidence: Evidence, shape: Callable[[Floats], Floats] = lambda curve: curve) -> Floats:
    """Each sample's log-likelihood ratio, read off the curves as `shape` makes them."""
    score = samples.score
    if "people" in evidence and samples.person is not None:
        place = np.searchsorted(evidence["people"], samples.person).clip(max=len(evidence["people"]) - 1)
        score = score - np.where(evidence["people"][place] == samples.person, evidence["offsets"][place], 0)
    ratio = calibrated(score, shape(evidence["curve"]))
    if "split" in evidence and samples.quality is not None:
        for name, chosen in _bands(samples.quality, evidence["split"]).items():
            ratio[chosen] = calibrated(score[chosen], shape(evidence[name]))
    return ratio


def learn_evidence(samples: Samples, positive: Flags, *, of_liveness: bool) -> Evidence:
    """A match score may also allow for people whose strangers score higher or lower than others'."""
    by_person, fit = not of_liveness, partial(_fit, partial(fit_calibration, wary=of_liveness))
    choices = [
        (people, quality)
        for people in {False, by_person and samples.person is not None}
        for quality in {False, _has_bands(samples, positive)}
    ]
    if len(choices) == 1 or min(positive.sum(), (~positive).sum()) < _FEWEST:
        return fit(samples, positive, False, False)
    half = np.where(positive, positive.cumsum(), (~positive).cumsum()) % 2 == 0

    def loss(choice: tuple[bool, bool]) -> float:
        ratio = np.empty(len(positive))
        for side in (half, ~half):
            ratio[side] = log_ratio(samples[side], fit(samples[~side], positive[~side], *choice))
        return float(
            np.logaddexp(0, -ratio[positive]).mean() + np.logaddexp(0, ratio[~positive]).mean()
        ) / _GAIN ** sum(choice)

    return fit(samples, positive, *min(sorted(choices), key=loss))


def _fit(curve: Callable[..., Floats], samples: Samples, positive: Flags, people: bool, quality: bool) -> Evidence:
    evidence: Evidence = {}
    score = samples.score
    if people and samples.person is not None:
        evidence["people"], who = np.unique(samples.person, return_inverse=True)
        evidence["offsets"] = _offsets(score[~positive], who[~positive], len(evidence["people"])) * (
            evidence["people"] != 0
        )
        score = score - evidence["offsets"][who]
    evidence["curve"] = curve(positive=score[positive], negative=score[~positive])
    if quality and samples.quality is not None:
        evidence["split"] = np.nanquantile(samples.quality, [_POOR])
        for name, chosen in _bands(samples.quality, evidence["split"]).items():
            plenty = (chosen & positive).any() and (chosen & ~positive).any()
            evidence[name] = (
                curve(positive=score[chosen & positive], negative=score[chosen & ~positive])
                if plenty
                else evidence["curve"]
            )
    return evidence


def _offsets(scores: Floats, who: Integers, people: int) -> Floats:
    """How far each person's strangers score above everyone's, shrunk towards 0 for a person who has few."""
    counts = np.bincount(who, minlength=people)
    means = np.bincount(who, scores - scores.mean(), people) / np.maximum(counts, 1)
    within = np.square(scores - scores.mean() - means[who]).sum() / max(len(scores) - np.count_nonzero(counts), 1)
    between = max(scores.var() - within, 0)
    return np.asarray(means * counts * between / (counts * between + within + 1e-300))


def _bands(quality: Floats, split: Floats) -> dict[str, Flags]:
    return {"poor": quality <= split, "good": quality > split}


def _has_bands(samples: Samples, positive: Flags) -> bool:
    if samples.quality is None or np.isnan(samples.quality).all():
        return False
    bands = _bands(samples.quality, np.nanquantile(samples.quality, [_POOR])).values()
    return all((band & side).sum() >= _FEWEST for band in bands for side in (positive, ~positive))
