"""Prints, with what the matcher or a detector saw in them."""

from functools import partial
from typing import Any

import numpy as np

from livefuse.arrays import Floats, Pixels
from livefuse.finger import Gallery, Template, extract
from livefuse.finger.gallery import paired_minutiae
from livefuse.io.images import Sample, read_image
from livefuse.report.page import Plot

_GAP = 30


def match_picture(first: Sample, second: Sample, dpi: float | None = None) -> Plot:
    """Side by side, with a line between paired minutiae. A record has no picture."""
    templates = extract(first, dpi=dpi), extract(second, dpi=dpi)
    pictures = [
        read_image(sample).pixels if own.is_from_picture else None
        for sample, own in zip((first, second), templates, strict=True)
    ]
    return Plot("Paired minutiae", partial(_draw_match, templates, pictures), (9, 5.4))


def evidence_picture(pixels: Pixels, evidence: Floats, title: str) -> Plot:
    return Plot(title, partial(_draw_evidence, pixels, evidence, title), (5.4, 5))


def _draw_match(templates: tuple[Template, Template], pictures: list[Pixels | None], axes: Any) -> None:
    pairs, places = paired_minutiae(*templates), []
    for side, (template, pixels) in enumerate(zip(templates, pictures, strict=True)):
        left, (width, height) = side * (templates[0].size[0] + _GAP), template.size
        shown = np.full((1, 1), 240) if pixels is None else pixels
        axes.imshow(shown, cmap="gray", vmin=-90, vmax=255, extent=(left, left + width, height, 0))
        position, direction, _ = template.minutiae
        places.append(position + left)
        colours = np.where(np.isin(np.arange(len(position)), pairs[:, side]), "#00a86b", "#d1495b")
        for place, heading, colour in zip(places[-1], direction, colours, strict=True):
            tail = np.array([place, place + 13 * heading])
            axes.plot(tail.real, tail.imag, color=colour, linewidth=1.5, marker="o", markevery=[0], markersize=4)
    for ends in np.column_stack([places[0][pairs[:, 0]], places[1][pairs[:, 1]]]):
        axes.plot(ends.real, ends.imag, color="#1f6fb2", linewidth=0.6, alpha=0.55, zorder=1)
    axes.set(xlim=(0, left + width), ylim=(max(own.size[1] for own in templates), 0))
    axes.set_title(f"Score {Gallery(templates).all_pairs()[0]:.1f}, {len(pairs)} minutiae paired (green)")
    axes.axis("off")


def _draw_evidence(pixels: Pixels, evidence: Floats, title: str, axes: Any) -> None:
    limit = float(np.nanquantile(np.abs(evidence), 0.98))
    axes.imshow(pixels, cmap="gray", vmin=-60, vmax=255)
    shown = axes.imshow(evidence, cmap="RdBu", vmin=-limit, vmax=limit, alpha=0.6)
    axes.figure.colorbar(shown, ax=axes, shrink=0.7, label="Evidence: red for a spoof, blue for live skin")
    axes.set_title(title)
    axes.axis("off")
