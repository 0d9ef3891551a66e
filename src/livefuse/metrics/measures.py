"""The figures that a test lab reports, each with its counts and its 95 % interval."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from livefuse.arrays import Floats
from livefuse.io.truth import Truth
from livefuse.metrics.costs import a_dcf
from livefuse.metrics.curves import d_prime, eer, equal_error
from livefuse.metrics.intervals import Scores, acceptance_interval, eer_interval
from livefuse.metrics.rates import Rate, accepted, answered, check_scores, percent
from livefuse.metrics.thresholds import lowest_threshold, too_few_for
from livefuse.metrics.trials import Trials

APCER_LEVELS = (0.1, 0.05, 0.01)


@dataclass(frozen=True)
class Figure:
    """One measured value. `key` names it in JSON and CSV, and `label` for people."""

    key: str
    label: str
    value: float
    counts: Rate | None = None
    interval: tuple[float, float] | None = None
    unit: Literal["rate", "number"] = "rate"

    def row(self) -> dict[str, Any]:
        count, total = (self.counts.count, self.counts.total) if self.counts else (None, None)
        low, high = self.interval or (None, None)
        return {"measure": self.key, "value": self.value, "count": count, "total": total, "low": low, "high": high}


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Figures by key, as in `evaluation["eer"].value`, with the trials and the threshold that they come from."""

    trials: Trials
    threshold: float
    figures: tuple[Figure, ...]
    notes: tuple[str, ...] = ()

    def __getitem__(self, key: str) -> Figure:
        return {figure.key: figure for figure in self.figures}[key]

    def __contains__(self, key: str) -> bool:
        return any(figure.key == key for figure in self.figures)

    def noting(self, *notes: str) -> "Evaluation":
        return replace(self, notes=(*notes, *self.notes))

    def including(self, figures: Iterable[Figure]) -> "Evaluation":
        """With those of `figures` whose keys are new."""
        return replace(self, figures=(*self.figures, *(figure for figure in figures if figure.key not in self)))

    def to_dict(self) -> dict[str, Any]:
        values = {figure.key: figure.value for figure in self.figures}
        details = [figure.row() for figure in self.figures]
        return {**values, "threshold": self.threshold, "details": details, "notes": list(self.notes)}


def measure_verification(trials: Trials, threshold: float) -> Evaluation:
    """A matcher's or a whole system's errors (ISO/IEC 19795-1 and 30107-3)."""
    genuine, attack = _sides(trials)
    frr = rejection("frr", "FRR", genuine, threshold)
    wrongly_accepted = acceptance("", "", attack, threshold)
    figures = [
        equal_error_figure("eer", "EER", genuine, attack),
        _mean("hter", "HTER", frr, wrongly_accepted),
        frr,
        acceptance("gar", "GAR", genuine, threshold),
        rejection("fnmr", "FNMR", genuine.answered(), threshold),
    ]
    if trials.has(Truth.IMPOSTOR):
        impostor = trials.of(Truth.IMPOSTOR)
        figures += [
            acceptance("far", "FAR", impostor, threshold),
            acceptance("fmr", "FMR", impostor.answered(), threshold),
            equal_error_figure("eer_impostors", "EER against impostors", genuine, impostor),
        ]
    if trials.has(Truth.SPOOF):
        spoof = trials.of(Truth.SPOOF)
        by_species = _by_species("iapar", "IAPAR", trials.by_species(), threshold)
        figures += [
            acceptance("sfar", "SFAR, all spoofs", spoof, threshold),
            *by_species,
            Figure("riapar", "RIAPAR", by_species[0].value + frr.value),
            equal_error_figure("seer", "SEER", genuine, spoof),
        ]
    for m, attacks in trials.by_spoofs().items() if trials.spoofs is not None else ():
        figures += [
            acceptance(f"accepted[m={m}]", f"Accepted with m = {m}", attacks, threshold),
            equal_error_figure(f"eer[m={m}]", f"EER with m = {m}", genuine, attacks),
        ]
    if trials.has(Truth.IMPOSTOR) and trials.has(Truth.SPOOF):
        figures += [
            Figure("a_dcf", "a-DCF", a_dcf(trials.classes(), threshold), unit="number"),
            Figure("min_a_dcf", "Lowest a-DCF", a_dcf(trials.classes()), unit="number"),
        ]
    figures += [_separation(genuine, attack), _missing("failures", "Attempts without a score", trials.score)]
    return Evaluation(trials, threshold, tuple(figures))


def measure_liveness(trials: Trials, threshold: float) -> Evaluation:
    """A detector's errors (LivDet and ISO/IEC 30107-3). Impostors are alive.

    Missing scores never flatter: a live sample without one is an error, and a spoof without one is left out.
    """
    live, spoof = trials.of(Truth.GENUINE, Truth.IMPOSTOR), trials.of(Truth.SPOOF)
    check_scores(live.values, "live")
    check_scores(spoof.values, "spoof")
    species = {name: scores.answered() for name, scores in trials.by_species().items()}
    ferrlive = rejection("ferrlive", "FerrLive", live, threshold)
    ferrfake = acceptance("ferrfake", "FerrFake", spoof.answered(), threshold)
    figures = [
        _mean("ace", "ACE (HTER)", ferrlive, ferrfake),
        ferrlive,
        ferrfake,
        equal_error_figure("eer", "EER", live, spoof),
        *_by_species("apcer", "APCER", species, threshold),
        replace(ferrlive, key="bpcer", label="BPCER"),
        *_bpcer_at_levels(live, [scores for scores in species.values() if len(scores)]),
        _missing("bpnrr", "Live samples without an answer (BPNRR)", live.values),
        _missing("apnrr", "Spoofs without an answer (APNRR)", spoof.values),
        _separation(live, spoof),
    ]
    fewest = min(len(scores) for scores in species.values())
    unsupported = [
        note for level in APCER_LEVELS for note in too_few_for(level, fewest, "APCER", "spoofs of a species")
    ]
    return Evaluation(trials, threshold, tuple(figures), tuple(unsupported[:1]))


def balanced_threshold(trials: Trials) -> float:
    """Where FMR equals FNMR, with every trial that is not genuine as an attack."""
    genuine, attack = (answered(side.values) for side in _sides(trials))
    return equal_error(genuine=genuine, attack=attack).threshold


def acceptance(key: str, label: str, scores: Scores, threshold: float) -> Figure:
    rate = accepted(scores.values, threshold)
    return Figure(key, label, rate.value, rate, acceptance_interval(scores, threshold, rate))


def rejection(key: str, label: str, scores: Scores, threshold: float) -> Figure:
    passed = accepted(scores.values, threshold)
    low, high = acceptance_interval(scores, threshold, passed)
    rate = Rate(passed.total - passed.count, passed.total)
    return Figure(key, label, rate.value, rate, (1 - high, 1 - low))


def equal_error_figure(key: str, label: str, genuine: Scores, attack: Scores) -> Figure:
    value = eer(genuine=genuine.values, attack=attack.values)
    return Figure(key, label, value, interval=eer_interval(genuine, attack, value))


def _sides(trials: Trials) -> tuple[Scores, Scores]:
    genuine, attack = trials.of(Truth.GENUINE), trials.of(Truth.IMPOSTOR, Truth.SPOOF)
    check_scores(genuine.values, "genuine")
    check_scores(attack.values, "impostor or spoof")
    return genuine, attack


def _by_species(key: str, label: str, species: dict[str, Scores], threshold: float) -> list[Figure]:
    """The worst species' rate, then that of each where there are several."""
    each = [acceptance(f"{key}[{name}]", f"{label}, {name}", scores, threshold) for name, scores in species.items()]
    worst = max(each, key=lambda figure: np.nan_to_num(figure.value, nan=-1))
    if len(each) == 1:
        return [replace(worst, key=key, label=label)]
    return [replace(worst, key=key, label=f"{label}, worst species"), *each]


def _bpcer_at_levels(live: Scores, species: list[Scores]) -> Iterator[Figure]:
    for level in APCER_LEVELS if species else ():
        threshold = max(lowest_threshold(level, scores.values) for scores in species)
        yield rejection(f"bpcer{round(1 / level)}", f"BPCER at APCER {percent(level)}", live, threshold)


def _mean(key: str, label: str, one: Figure, other: Figure) -> Figure:
    assert one.interval
    assert other.interval
    low, high = ((mine + theirs) / 2 for mine, theirs in zip(one.interval, other.interval, strict=True))
    return Figure(key, label, (one.value + other.value) / 2, interval=(low, high))


def _separation(genuine: Scores, attack: Scores) -> Figure:
    return Figure("d_prime", "d\N{PRIME}", d_prime(genuine=genuine.values, attack=attack.values), unit="number")


def _missing(key: str, label: str, scores: Floats) -> Figure:
    rate = Rate(int(np.isnan(scores).sum()), len(scores))
    return Figure(key, label, rate.value, rate, rate.interval())
