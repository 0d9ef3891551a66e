"""Measuring a score table, row by row."""

from livefuse.datasets.scores import ScoreTable
from livefuse.errors import InputError, about, check_choice
from livefuse.fusion.preparation import reversal
from livefuse.io.truth import Truth
from livefuse.metrics.curves import looks_reversed
from livefuse.metrics.measures import (
    Evaluation,
    balanced_threshold,
    equal_error_figure,
    measure_liveness,
    measure_verification,
)
from livefuse.metrics.rates import answered
from livefuse.metrics.thresholds import threshold_for, too_few_for
from livefuse.metrics.trials import Trials


def default_kind(table: ScoreTable) -> str:
    return "match" if table.rows.frame["match"].is_not_nan().any() else "liveness"


def measure_table(
    table: ScoreTable,
    kind: str | None = None,
    *,
    threshold: float | None = None,
    development: ScoreTable | None = None,
    fmr: float | None = None,
    iapar: float | None = None,
) -> Evaluation:
    """The errors of the "match" or the "liveness" scores; by default of match, if there is any.

    Unless a threshold is given, one is chosen on `development`, or else on the table itself: for the rates that are
    asked for, or else for equal errors.
    """
    kind = check_choice("score", kind or default_kind(table), ("match", "liveness"))
    trials = table.trials(kind)
    notes: list[str] = []
    if threshold is None:
        chosen_on = development.trials(kind) if development else trials
        with about((development or table).rows.name):
            threshold, notes = _choose_threshold(chosen_on, fmr, iapar)
        notes += ["The threshold was chosen on these same scores; choose it on others with --dev."] * (not development)
    elif development or fmr or iapar:
        raise InputError("give a threshold, or a way to choose one, not both")
    else:
        threshold *= table.convention.sign(table.sources[0], kind)
    with about(table.rows.name):
        evaluation = (measure_liveness if kind == "liveness" else measure_verification)(trials, threshold)
    if kind == "match" and not trials.has(Truth.IMPOSTOR):  # such a table may as well be a detector's
        evaluation = evaluation.including(measure_liveness(trials, threshold).figures)
    by_source = table.trials_by_source(kind) if len(table.sources) > 1 else {table.sources[0]: trials}
    for source, own in by_source.items():
        genuine, attack = own.of(Truth.GENUINE), own.of(Truth.IMPOSTOR, Truth.SPOOF)
        easiest = own.of(Truth.IMPOSTOR) if own.has(Truth.IMPOSTOR) else attack
        if looks_reversed(genuine=genuine.values, attack=easiest.values):
            notes.insert(0, reversal(source, kind))
        if len(by_source) > 1 and len(genuine) and len(attack):
            evaluation = evaluation.including([equal_error_figure(f"eer[{source}]", f"EER, {source}", genuine, attack)])
    return evaluation.noting(
        *notes, *["Each row is measured by itself; livefuse fusion measures whole attempts."] * (len(by_source) > 1)
    )


def _choose_threshold(trials: Trials, fmr: float | None, iapar: float | None) -> tuple[float, list[str]]:
    limits = [(fmr, "FMR", "impostor scores", trials.of(Truth.IMPOSTOR))] if fmr is not None else []
    if iapar is not None:
        species = trials.by_species() or {"any species": trials.of(Truth.SPOOF)}
        limits += [(iapar, "IAPAR", f"spoof scores ({name})", own) for name, own in species.items()]
    if not limits:
        return balanced_threshold(trials), []
    genuine = trials.of(Truth.GENUINE).values
    notes = [
        note
        for rate, measure, what, own in limits
        for note in too_few_for(rate, len(answered(own.values)), measure, what)
    ]
    return max(threshold_for(rate, attack=own.values, genuine=genuine) for rate, _, _, own in limits), notes
