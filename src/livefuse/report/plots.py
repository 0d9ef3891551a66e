"""The field's usual plots, each drawn on Matplotlib axes."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from livefuse.arrays import Floats
from livefuse.metrics.costs import Epsc
from livefuse.metrics.curves import Curve, error_curve
from livefuse.metrics.rates import answered

Pairs = Mapping[str, tuple[Floats, Floats]]  # for each curve, its genuine and its attack scores

_TICKS = (0.0001, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8)
_POINTS = 250


def det(pairs: Pairs, axes: Any) -> None:
    from scipy.special import ndtri

    # A rate of 0 lies infinitely far out, so it is drawn along the edge.
    edge = _TICKS[0] / 2
    for label, curve in _curves(pairs).items():
        axes.plot(*(ndtri(rate.clip(edge, 1 - edge)) for rate in (curve.accepted, curve.rejected)), label=label)
    limits = ndtri([0.8 * edge, _TICKS[-1]])
    axes.plot(limits, limits, color="#c5ccd3", linewidth=0.8, zorder=0)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ndtri(_TICKS), [f"{100 * tick:g}" for tick in _TICKS])
    axes.set(
        xlim=limits, ylim=limits, xlabel="Attacks accepted, % (0 is drawn at the edge)", ylabel="Genuine rejected, %"
    )
    axes.legend(loc="upper right")


def roc(pairs: Pairs, axes: Any) -> None:
    lowest = 100.0
    for place, (label, curve) in enumerate(_curves(pairs).items()):
        passed = 100 * (1 - curve.rejected)
        axes.plot(100 * curve.accepted.clip(_TICKS[0]), passed, ("-", "--", ":")[place // 10 % 3], label=label)
        lowest = min(lowest, passed[curve.accepted <= 0.001].max(initial=0))
    axes.set(
        xscale="log",
        xlim=(100 * _TICKS[0], 100),
        ylim=(max(0, min(98, lowest - 1)), 100 + (100 - min(98, lowest)) / 50),
    )
    axes.set_xticks([0.01, 0.1, 1, 10, 100], ["0.01", "0.1", "1", "10", "100"])
    axes.set(xlabel="Attacks accepted, %", ylabel="Genuine accepted, %")
    axes.legend(
        **({"loc": "best"} if len(pairs) < 9 else {"loc": "center left", "bbox_to_anchor": (1, 0.5), "fontsize": 7})
    )


def distributions(classes: Mapping[str, Floats], threshold: float, axes: Any) -> None:
    present = {label: scores for label, own in classes.items() if len(scores := answered(own))}
    edges = np.histogram_bin_edges(np.concatenate(list(present.values())), 50)
    for place, (label, scores) in enumerate(present.items()):
        shares = 100 * np.histogram(scores, edges)[0] / len(scores)
        axes.stairs(shares, edges, fill=True, alpha=0.25, color=f"C{place}")
        axes.stairs(shares, edges, color=f"C{place}", label=label)
    axes.axvline(threshold, color="black", linestyle="--", linewidth=1, label="threshold")
    axes.set(xlabel="Score", ylabel="Share of the class, %")
    axes.legend()


def boundary(classes: Mapping[str, Floats], margin: Callable[[Floats, Floats], Floats], axes: Any) -> None:
    """(match, liveness) points by class, and the region where `margin` of those two is not negative."""
    for label, points in classes.items():
        axes.scatter(*points[:: len(points) // 500 + 1].T, s=7, alpha=0.55, linewidths=0, label=label)
    match, liveness = np.meshgrid(*(np.linspace(low, high, 200) for low, high in (axes.get_xlim(), axes.get_ylim())))
    accepted = margin(match.ravel(), liveness.ravel()).reshape(match.shape)
    if accepted.min() < 0 < accepted.max():
        axes.contourf(match, liveness, accepted, [0, np.inf], colors="#1f6fb2", alpha=0.08)
        axes.contour(match, liveness, accepted, [0], colors="black", linewidths=1)
    axes.set(xlabel="Match", ylabel="Liveness")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, markerscale=2.5)


def spoofability(curve: Epsc, axes: Any) -> None:
    axes.plot(curve.spoof_weight, 100 * curve.weighted_error, label="weighted error")
    axes.plot(curve.spoof_weight, 100 * curve.sfar, label="SFAR")
    axes.set(xlabel="Weight of spoofs among the attacks", ylabel="%", ylim=(0, None))
    axes.legend()


def _curves(pairs: Pairs) -> dict[str, Curve]:
    """At a few hundred thresholds, crowded into the tails where the errors are."""
    tails = np.concatenate([[0], np.geomspace(1e-5, 1, _POINTS)])
    curves = {}
    for label, (genuine, attack) in pairs.items():
        if len(answered(genuine)) and len(answered(attack)):
            steps = np.nanquantile(genuine, tails), np.nextafter(np.nanquantile(attack, 1 - tails), np.inf)
            curves[label] = error_curve(genuine=genuine, attack=attack, thresholds=np.unique(steps))
    return curves
