"""From pixels to the ridge pattern, stage by stage."""

from dataclasses import dataclass

import numpy as np

from livefuse.arrays import Flags, Floats, Pixels
from livefuse.ridges.cells import cell_means, cell_products, smooth
from livefuse.ridges.contrast import ridge_signal, standard_scale, without_margins
from livefuse.ridges.frequency import ridge_period, usual_period
from livefuse.ridges.orientation import coherence, orientation, ridge_flow
from livefuse.ridges.outline import finger_outline, touched_cells
from livefuse.ridges.waves import Waves, ridge_waves

_LEAST_CLARITY = 0.27  # filtered noise stays below this


@dataclass(frozen=True, eq=False)
class RidgePattern:
    """The part of a print from `origin` on, at 500 dpi. `waves` has a value for each pixel, the rest for each cell."""

    origin: complex
    outline: Flags
    angle: Floats
    period: Floats
    clarity: Floats  # the share of the picture's variation that is a clean wave, from 0 to about 1
    waves: Waves
    mean_clarity: float  # over all that has contrast, inside the outline or not
    steadiness: float  # 1 for a wave of even height. Lone edges, as in a photograph, give bursts and about 0.6
    usual_period: float


def ridge_pattern(pixels: Pixels, dpi: float) -> RidgePattern:
    picture, origin = without_margins(standard_scale(pixels, dpi))
    usual = usual_period(picture)
    expected = min(max(usual, 5.5), 12)
    signal, strength = ridge_signal(picture, expected)
    touched = touched_cells(strength)
    flow, energy = ridge_flow(signal)
    angle = orientation(flow * touched, energy)

    # A first pass at the usual period clears enough noise to measure each cell's own.
    draft = ridge_waves(signal, angle, np.full_like(angle, expected), touched, breadth=0.33)
    draft_flow, draft_energy = ridge_flow(draft.even)
    period = ridge_period(draft.even, draft_energy)
    angle = orientation(draft_flow, draft_energy)
    waves = ridge_waves(signal, angle, period, touched, breadth=0.45)

    squared_height = np.square(waves.even) + np.square(waves.odd)
    power = cell_means(squared_height)
    clarity = np.sqrt(smooth(power / 2, 1.0) * coherence(flow, energy, 1.0))
    outline = finger_outline(touched & (clarity > _LEAST_CLARITY))
    steadiness = _mean(power, outline) ** 2 / (_mean(cell_products(squared_height, squared_height), outline) + 1e-9)
    return RidgePattern(origin, outline, angle, period, clarity, waves, _mean(clarity, touched), steadiness, usual)


def _mean(cells: Floats, chosen: Flags) -> float:
    return float(cells[chosen].mean()) if chosen.any() else 0.0
