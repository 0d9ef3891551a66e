"""Reports on a set of scores, and on a fusion model."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from livefuse.arrays import Floats
from livefuse.fusion.attempts import Attempts
from livefuse.fusion.model import Fusion
from livefuse.io.truth import Truth
from livefuse.metrics.costs import epsc
from livefuse.metrics.measures import Evaluation, Figure
from livefuse.metrics.trials import Trials
from livefuse.report import plots
from livefuse.report.page import Plot, Report
from livefuse.report.sheets import Cell, Percent, Sheet, show, show_interval

_MOST_CURVES = 9


def evaluation_report(title: str, evaluation: Evaluation, development: Trials | None = None) -> Report:
    """With `development`, which chooses the thresholds, it includes the EPSC."""
    trials, of_detector = evaluation.trials, "frr" not in evaluation
    genuine, attacks = trials.of(Truth.GENUINE).values, _attacks(trials)
    drawn = [
        Plot("DET curves", partial(plots.det, {label: (genuine, scores) for label, scores in attacks.items()})),
        Plot("ROC curves", partial(plots.roc, {label: (genuine, scores) for label, scores in attacks.items()})),
        Plot(
            "Score distributions",
            partial(
                plots.distributions, {"live" if of_detector else "genuine": genuine, **attacks}, evaluation.threshold
            ),
        ),
    ]
    if development and all(side.has(kind) for side in (trials, development) for kind in (Truth.IMPOSTOR, Truth.SPOOF)):
        drawn.append(
            Plot(
                "EPSC",
                lambda axes: plots.spoofability(epsc(development=development.classes(), test=trials.classes()), axes),
            )
        )
    rows = [
        (
            figure.label,
            Percent(figure.value) if figure.unit == "rate" else figure.value,
            f"{figure.counts.count:,} of {figure.counts.total:,}" if figure.counts else "",
            show_interval(rate(figure)),
        )
        for figure in evaluation.figures
    ]
    sheet = Sheet("Measures", ("Measure", "Value", "Count", "95 % interval"), rows)
    return Report(title, _conclusion(evaluation), [sheet], drawn, evaluation.notes)


def fusion_report(fusion: Fusion, attempts: Attempts, evaluations: Mapping[str, Evaluation]) -> Report:
    own = evaluations[fusion.rule.name]
    report = evaluation_report(f"Fusion by the rule {fusion.rule.name}", own)
    spoofs = list(own.trials.by_spoofs())

    def by_rule(title: str, keys: Mapping[str, str], caption: str) -> Sheet:
        rows: list[list[Cell]] = [
            [name, *(rate(each[key]) for key in keys.values())] for name, each in evaluations.items()
        ]
        return Sheet(title, ["Rule", *keys], rows, caption)

    sheets = [
        by_rule(
            "Accepted at each rule's stored threshold",
            {"Genuine": "gar"} | {f"m = {m}": f"accepted[m={m}]" for m in spoofs},
            "An attack with m spoofs has an impostor's own samples for the rest.",
        ),
        by_rule("Equal error rates", {"All attacks": "eer"} | {f"m = {m}": f"eer[m={m}]" for m in spoofs}, ""),
    ]
    rules = {
        name: (each.trials.of(Truth.GENUINE).values, each.trials.of(Truth.IMPOSTOR, Truth.SPOOF).values)
        for name, each in evaluations.items()
    }
    drawn = [Plot("DET curves of each rule, against all attacks", partial(plots.det, rules))]
    attempts = attempts.following(fusion.convention).with_sources(fusion.rule.sources)
    drawn += [_boundary(fusion, attempts, column) for column, own in enumerate(fusion.rule.has_liveness[:6]) if own]
    return replace(report, sheets=[*sheets, *report.sheets], plots=[*report.plots, *drawn])


def rate(figure: Figure) -> Percent:
    return Percent(figure.value, figure.interval)


def _attacks(trials: Trials) -> dict[str, Floats]:
    """By m where there are several numbers of spoofs, and otherwise by species."""
    by_spoofs = trials.by_spoofs()
    attacks = {"impostors": by_spoofs.pop(0).values} if 0 in by_spoofs else {}
    species = trials.by_species() if len(by_spoofs) == 1 else {}
    if 1 < len(species) < _MOST_CURVES:
        return attacks | {f"spoofs: {name}": scores.values for name, scores in species.items()}
    return attacks | {"spoofs" if species else f"m = {m}": scores.values for m, scores in by_spoofs.items()}


def _conclusion(evaluation: Evaluation) -> str:
    def said(key: str) -> str:
        return show(rate(evaluation[key])) or "an unknown share"

    opening = f"At the threshold {evaluation.threshold:.6g},"
    if "frr" not in evaluation:
        errors = f"{said('ferrlive')} of live samples are refused and {said('ferrfake')} of spoofs pass as live"
        return f"{opening} {errors} (ACE {said('ace')})."
    attacks = [
        f"{said(key)} of {kind}" for key, kind in (("far", "impostors"), ("sfar", "spoof attacks")) if key in evaluation
    ]
    errors = f"{said('frr')} of genuine attempts are rejected, and {' and '.join(attacks)} are accepted"
    return f"{opening} {errors} (EER {said('eer')})."


def _boundary(fusion: Fusion, attempts: Attempts, column: int) -> Plot:
    """What one source must bring, when the others are as in a typical genuine attempt."""

    def margin(match: Floats, liveness: Floats) -> Floats:
        genuine = attempts[(attempts.verdict == Truth.GENUINE) & attempts.complete(fusion.rule.has_liveness)]
        typical = (
            [np.tile(np.median(scores, 0), (len(match), 1)) for scores in (genuine.match, genuine.liveness)]
            if len(genuine)
            else None
        )
        if typical is None:
            return np.zeros(len(match))
        typical[0][:, column], typical[1][:, column] = match, liveness
        return (
            fusion.rule.score(Attempts.of(match=typical[0], liveness=typical[1], sources=attempts.sources))
            - fusion.threshold
        )

    points = np.column_stack([attempts.match[:, column], attempts.liveness[:, column]])
    classes = {
        str(truth): points[attempts.truth[:, column] == truth]
        for truth in Truth
        if (attempts.truth[:, column] == truth).any()
    }
    others = ", the others being genuine" * (len(attempts.sources) > 1)
    return Plot(f"Decision boundary for {attempts.sources[column]}{others}", partial(plots.boundary, classes, margin))
