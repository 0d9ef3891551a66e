import numpy as np
import pytest
from helpers import stripes
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from livefuse.ridges.cells import CELL, cell_products
from livefuse.ridges.frequency import ridge_period, usual_period
from livefuse.ridges.orientation import coherence, orientation, ridge_flow
from livefuse.ridges.waves import ridge_waves

SHAPE = (192, 224)
CELLS = (SHAPE[0] // CELL, SHAPE[1] // CELL)
INNER_CELLS = np.s_[6:-6, 6:-6]
INNER_PIXELS = np.s_[CELL:-CELL, CELL:-CELL]
ANGLES = st.floats(0, np.pi)
PERIODS = st.floats(6, 13)


def phase(period, angle):
    """The phase of straight ridges that run at `angle`."""
    y, x = np.indices(SHAPE)
    return 2 * np.pi * (y * np.cos(angle) - x * np.sin(angle)) / period


def ridges(period, angle):
    return np.cos(phase(period, angle)).astype(np.float32)


def waves(signal, period, angle):
    return ridge_waves(signal, np.full(CELLS, angle), np.full(CELLS, period), np.ones(CELLS, bool), breadth=0.45)


def test_cell_products_are_block_means():
    first, second = np.random.default_rng(0).normal(size=(2, *SHAPE)).astype(np.float32)
    expected = (first.astype(float) * second).reshape(CELLS[0], CELL, CELLS[1], CELL).mean((1, 3))
    np.testing.assert_allclose(cell_products(first, second), expected, atol=1e-6)


@given(PERIODS, ANGLES)
def test_orientation_and_period_are_those_of_the_ridges(period, angle):
    signal = ridges(period, angle)
    flow, energy = ridge_flow(signal)
    assert np.abs(np.sin(orientation(flow, energy) - angle))[INNER_CELLS].max() < np.radians(1)
    assert coherence(flow, energy, 1.0)[INNER_CELLS].min() > 0.98
    np.testing.assert_allclose(ridge_period(signal, energy)[INNER_CELLS], period, rtol=0.03)


@given(st.floats(4, 20), ANGLES)
def test_the_usual_period_is_found_from_250_to_1000_dpi(period, angle):
    assert usual_period(stripes(period, np.degrees(angle))) == pytest.approx(period, rel=0.06)


@given(PERIODS, ANGLES)
def test_a_matching_wave_keeps_its_amplitude_and_phase_on_any_ground(period, angle):
    found = waves(ridges(period, angle) + 3, period, angle)
    turned = phase(period, angle) * np.sign(np.cos(found.angle[0, 0] - angle))  # at pi the filter is that of 0
    np.testing.assert_allclose(found.even[INNER_PIXELS], np.cos(turned)[INNER_PIXELS], atol=0.15)
    np.testing.assert_allclose(found.odd[INNER_PIXELS], np.sin(turned)[INNER_PIXELS], atol=0.15)


@pytest.mark.parametrize(("period", "angle"), [(5, 0), (75**0.5, np.pi / 6), (15, 3 * np.pi / 4)])
def test_waves_equal_a_plain_gabor_filter(period, angle):
    y, x = np.mgrid[-8:9, -8:9]
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    envelope = np.exp(-0.5 * ((along / 3.7) ** 2 + (across / (0.45 * period)) ** 2)) * (np.hypot(x, y) <= 8)
    envelope /= envelope.sum()
    cosine, sine = np.cos(2 * np.pi * across / period), np.sin(2 * np.pi * across / period)
    signal = np.random.default_rng(0).normal(size=SHAPE)
    found = waves(signal, period, angle)
    for response, carrier in [(found.even, cosine - (envelope * cosine).sum()), (found.odd, -sine)]:
        expected = ndimage.correlate(signal, 2 * envelope * carrier, mode="constant")
        np.testing.assert_allclose(response, expected, atol=1e-5)


def test_each_cell_has_its_own_filter_and_cells_off_the_mask_are_zero():
    random = np.random.default_rng(0)
    signal = random.normal(size=SHAPE).astype(np.float32)
    steep, mask = random.random((2, *CELLS)) < 0.5
    mixed = ridge_waves(signal, np.where(steep, 1.2, 0.3), np.where(steep, 7.0, 11.0), mask, breadth=0.45)
    steep, mask = (cells.repeat(CELL, 0).repeat(CELL, 1) for cells in (steep, mask))
    expected = np.where(steep, waves(signal, 7.0, 1.2)[:2], waves(signal, 11.0, 0.3)[:2]) * mask
    np.testing.assert_array_equal(mixed[:2], expected)
