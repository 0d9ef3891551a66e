"""The liveness studies as Ghiani et al.'s tables and figures, with theirs alongside."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from livefuse.io.truth import Truth
from livefuse.report import plots
from livefuse.report.evaluations import rate
from livefuse.report.page import Plot, Report
from livefuse.report.sheets import Cell, Percent, Sheet, show
from livefuse.studies import published
from livefuse.studies.bsif_grid import Grid
from livefuse.studies.liveness import Result

_OFFICIAL_TEST_IMAGES = 2000  # no official test split has fewer


def methods_report(results: Mapping[str, Mapping[str, Result]], notes: Sequence[str]) -> Report:
    first = next(iter(results.values()))
    ranked = sorted(results, key=lambda method: _mean_ace(results[method]))
    errors: list[list[Cell]] = []
    for method in ranked:
        own = results[method].values()
        errors.append(
            [
                method,
                *(rate(one.evaluation["ace"]) for one in own),
                Percent(_mean_ace(results[method])),
                float(np.mean([one.milliseconds for one in own])),
            ]
        )
        if any(theirs := [_published(label, one, method) for label, one in results[method].items()]):
            errors.append([f"{method} (published)", *theirs, None, None])
    refusals = [
        [method, *(f"{one.refused} of {len(one.evaluation.trials.score)}" for one in results[method].values())]
        for method in ranked[:1]
    ]
    sheets = [
        Sheet(
            "ACE (Tables 1 and 2)",
            ["Method", *first, "Mean", "ms an image"],
            errors,
            "The time is that of the descriptor alone.",
        ),
        Sheet("Scored here, but unusable in service", ["Method", *first], refusals),
    ]
    drawn = [
        Plot(
            f"ROC, {label}",
            partial(plots.roc, {method: _sides([results[method][label]]) for method in ranked}),
            (6.2, 4.0),
        )
        for label in first
    ]
    return Report(
        "Liveness methods",
        f"{ranked[0]} has the lowest mean ACE, {show(Percent(_mean_ace(results[ranked[0]])))}.",
        sheets,
        drawn,
        notes,
    )


def grid_report(grids: Mapping[str, Grid]) -> Report:
    sheets, drawn, bests = [], [], []
    for origin, grid in grids.items():
        sizes, bits = (sorted(set(axis)) for axis in zip(*grid, strict=True))
        ace = {shape: _mean_ace(own) for shape, own in grid.items()}
        best_size, best_bits = min(ace, key=ace.__getitem__)
        lowest = show(Percent(min(ace.values())))
        bests.append(f"{best_size}x{best_size} with {best_bits} bits for filters from {origin} ({lowest})")
        for title, cell in (("Mean ACE", lambda own: Percent(_mean_ace(own))), ("ms an image", _milliseconds)):
            rows: list[list[Cell]] = [
                [f"{size}x{size}", *(cell(grid[size, own]) if (size, own) in grid else None for own in bits)]
                for size in sizes
            ]
            sheets.append(Sheet(f"{title}, filters from {origin}", ["Window", *(f"{own} bits" for own in bits)], rows))
        by_window = {
            f"{size}x{size}": _sides(list(own.values())) for (size, length), own in grid.items() if length == best_bits
        }
        by_bits = {
            f"{length} bits": _sides(list(own.values())) for (size, length), own in grid.items() if size == best_size
        }
        drawn += [
            Plot(f"ROC by window at {best_bits} bits, {origin} (Figure 5b)", partial(plots.roc, by_window)),
            Plot(f"ROC by bits at {best_size}x{best_size}, {origin} (Figure 5c)", partial(plots.roc, by_bits)),
            Plot(f"ACE by bits, {origin} (Figure 6)", partial(_by_bits, ace)),
        ]
    note = "The best cell was picked on the test data, so its error is optimistic."
    return Report(
        "BSIF by window and bits", f"The lowest mean ACE is at {', and at '.join(bests)}.", sheets, drawn, [note]
    )


def _by_bits(ace: Mapping[tuple[int, int], float], axes: Any) -> None:
    for size in sorted({size for size, _ in ace}):
        axes.plot(
            *zip(*((bits, 100 * value) for (own, bits), value in ace.items() if own == size), strict=True),
            "o-",
            label=f"{size}x{size}",
        )
    axes.set(xlabel="Bits", ylabel="ACE, %", ylim=(0, None), xticks=sorted({bits for _, bits in ace}))
    axes.legend(ncols=2)


def _mean_ace(results: Mapping[str, Result]) -> float:
    return float(np.mean([own.evaluation["ace"].value for own in results.values()]))


def _milliseconds(results: Mapping[str, Result]) -> float:
    return float(np.mean([own.milliseconds for own in results.values()]))


def _sides(results: Sequence[Result]) -> Any:
    return tuple(
        np.concatenate([own.evaluation.trials.of(truth).values for own in results])
        for truth in (Truth.GENUINE, Truth.SPOOF)
    )


def _published(label: str, result: Result, method: str) -> Percent | None:
    """Only for what looks like a whole official set under its own protocol."""
    plain = label.casefold()
    if len(result.evaluation.trials.score) < _OFFICIAL_TEST_IMAGES or "," in plain or " to " in plain:
        return None
    figures = next(
        (own for (year, sensor), own in published.LIVENESS_ACE.items() if str(year) in plain and sensor in plain), {}
    )
    return Percent(figures[method] / 100) if method in figures else None
