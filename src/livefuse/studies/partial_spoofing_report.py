"""The partial-spoofing study as Wild et al.'s tables and figures, with theirs alongside."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from livefuse.fusion.attempts import Attempts
from livefuse.fusion.fixed import sharpened_liveness
from livefuse.fusion.median_filter import one_median_filter
from livefuse.fusion.normalisation import learn_normalisation, normalise
from livefuse.io.truth import Truth
from livefuse.metrics.curves import eer
from livefuse.report import plots
from livefuse.report.evaluations import rate
from livefuse.report.page import Plot, Report
from livefuse.report.sheets import Cell, Percent, Sheet, show
from livefuse.studies import published
from livefuse.studies.partial_spoofing import TUNED, Outcome, Study

_ROC_FIGURES = {"sum": " (Figure 6)", "median": " (Figure 7)", "1-median": " (Figure 8)"}


def study_report(study: Study) -> Report:
    best, outcome = min(study.outcomes.items(), key=lambda pair: pair[1].mean_seer)
    others = [
        f"{name} {show(Percent(own.mean_seer))}"
        for name in ("llr", TUNED, "sum")
        if (own := study.outcomes.get(name)) and name != best
    ]
    conclusion = (
        f"Over 1 to {len(study.test)} spoofs, {best} has the lowest mean SEER, {show(Percent(outcome.mean_seer))}"
    )
    drawn = [_line(name, own, study) for name, own in study.outcomes.items() if name == "1-median"]
    for name, own in study.outcomes.items():
        curves = {f"m = {m}": (own.genuine, attack) for m, attack in enumerate(own.attacks)}
        drawn.append(Plot(f"ROC of {name}{_ROC_FIGURES.get(name, '')}", partial(plots.roc, curves), (5.2, 3.2)))
    notes = list(study.notes)
    if tuned := study.outcomes.get(TUNED):
        notes.append(
            "Tuning chose "
            + ", ".join(
                f"{key} = {value}" for key, value in vars(tuned.rule.options).items() if key != "liveness_threshold"
            )
            + "."
        )
    return Report(
        "Partial spoofing",
        conclusion + (f" ({'; '.join(others)})." if others else "."),
        list(_sheets(study)),
        drawn,
        notes,
    )


def _sheets(study: Study) -> Iterator[Sheet]:
    spoofs = [f"m = {m}" for m in range(len(study.attacks))]
    like_paper = len(study.test) == 5
    errors: list[list[Cell]] = []
    separations: list[list[Cell]] = []
    for name, own in study.outcomes.items():
        errors.append([name, *map(rate, own.eer), Percent(own.mean_seer)])
        separations.append([name, *own.d_prime])
        if like_paper and (theirs := published.FUSION_EER.get(name)):
            errors.append([f"{name} (published)", *(Percent(value / 100) for value in (*theirs, sum(theirs[1:]) / 5))])
            separations.append([f"{name} (published)", *published.FUSION_D_PRIME[name]])
    caption = (
        "Published figures are Wild et al.'s, on other data: LivDet 2013 CrossMatch, Replay-Attack and CASIA-FASD."
    )
    yield Sheet("EER and SEER (Table 3)", ["Rule", *spoofs, "Mean SEER"], errors, caption * like_paper)
    yield Sheet("d\N{PRIME} (Table 3)", ["Rule", *spoofs], separations)

    scales = learn_normalisation("min-max", [own.pool for own in study.test.values()])
    attacks = [normalise("min-max", scales, own, bounded=True).match for own in study.attacks]
    averages: list[list[Cell]] = []
    for name, average in (("median", np.median), ("mean", np.mean)):
        averages.append([name, *(float(average(match, axis=1).mean()) for match in attacks)])
        if like_paper:
            averages.append([f"{name} (published)", *(1 - value for value in published.ATTACK_DISTANCES[name])])
    yield Sheet(
        "The attacks' normalised match scores (Table 2)",
        ["Average", *spoofs],
        averages,
        "The paper's distances are given as scores." * like_paper,
    )

    traits = list(next(iter(study.outcomes.values())).one_spoof)
    by_trait: list[list[Cell]] = [[name, *map(rate, own.one_spoof.values())] for name, own in study.outcomes.items()]
    by_trait.append(
        ["sum (published)", *(Percent(published.ONE_SPOOF_SEER.get(trait, np.nan) / 100) for trait in traits)]
    )
    yield Sheet("SEER with one spoof, by the trait that is spoofed (section 4.6)", ["Rule", *traits], by_trait)

    sharpened: list[list[Cell]] = []
    for population in dict.fromkeys(study.test.values()):
        pool, spoof = population.pool, population.pool.truth == Truth.SPOOF
        if pool.has_liveness:
            own_scale = learn_normalisation("min-max", [pool])
            unit = normalise("min-max", own_scale, Attempts.of(match=pool.match, liveness=pool.liveness), bounded=True)
            both = unit.liveness, sharpened_liveness(match=unit.match, liveness=unit.liveness)
            sharpened.append(
                [population.trait, *(Percent(eer(genuine=own[~spoof], attack=own[spoof])) for own in both)]
            )
    sharpened.append(["finger (published)", *(Percent(value / 100) for value in published.SHARPENED_EER)])
    yield Sheet(
        "FerrLive = FerrFake, with the fuzzy product (section 4.4)", ["Trait", "Liveness alone", "Sharpened"], sharpened
    )


def _line(name: str, outcome: Outcome, study: Study) -> Plot:
    rule = outcome.rule
    classes = {"genuine": study.genuine} | {f"m = {m}": own for m, own in enumerate(study.attacks[:3])}
    points = {label: one_median_filter(rule.scaled(own[:500]), rule.options) for label, own in classes.items()}
    across, up, offset = rule.parameters["line"]
    return Plot(
        f"The line of {name} (Figure 5)",
        partial(plots.boundary, points, lambda match, liveness: across * match + up * liveness + offset),
    )
