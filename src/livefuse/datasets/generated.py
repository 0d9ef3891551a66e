"""Made-up fingerprints, for the demo and for tests. They say nothing about accuracy on real fingers.

Ridges grow from noise under a filter that follows a loop's or a whorl's flow, after Cappelli's SFinGe.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from livefuse.arrays import Floats, Pixels
from livefuse.errors import check_choice
from livefuse.io.files import PathLike
from livefuse.io.images import write_image
from livefuse.parallel import parallel_map
from livefuse.ridges.cells import CELL, DPI, smooth
from livefuse.ridges.waves import ridge_waves

SPECIES = ("latex", "gelatine")
HEIGHT, WIDTH = 352, 288
_SIDE = 448
_GROWTH = 14


@dataclass(frozen=True)
class GeneratedFinger:
    """The same seed always gives the same finger."""

    seed: int

    def impression(self, number: int, species: str | None = None) -> Pixels:
        """One touch on a 500 dpi sensor: of the finger itself, or of a copy made from `species`."""
        material = 0 if species is None else 1 + SPECIES.index(check_choice("species", species, SPECIES))
        random = np.random.default_rng([self.seed, number, material])
        relief = (
            _placed(self._relief, random) + 0.12 * _noise(random, (HEIGHT, WIDTH), 24) + random.uniform(-0.15, 0.15)
        )
        if species is None:  # skin has pores, and a fine grain
            ink = np.tanh(2 * relief) - 9 * _specks(random, 0.007, 0.9) + 0.2 * _noise(random, relief.shape, 2)
        elif species == "latex":  # hard edges and air bubbles
            ink = np.tanh(4 * relief - 0.4) - 60 * _specks(random, 0.0002, 2.2) + 0.1 * _noise(random, relief.shape, 3)
        else:  # soft, swollen ridges
            ink = smooth(np.tanh(2 * relief + 0.5), 1.0) + 0.12 * _noise(random, relief.shape, 5)
        grey = 232 - random.uniform(80, 100) * (ink.clip(-1, 1) + 1) * _contact(random)
        return np.asarray((grey + random.normal(0, 2, grey.shape)).clip(0, 255), np.uint8)

    @cached_property
    def _relief(self) -> Floats:
        random = np.random.default_rng(self.seed)
        cells = (_SIDE // CELL, _SIDE // CELL)
        angle = _flow(random, cells[0]) + 0.07 * _noise(random, cells, 10)
        period = random.uniform(8.2, 9.8) + 0.6 * _noise(random, cells, 9)
        relief = random.standard_normal((_SIDE, _SIDE), np.float32)
        for _ in range(_GROWTH):
            relief = np.tanh(4 * ridge_waves(relief, angle, period, np.ones(cells, bool), breadth=0.6).even)
        return smooth(relief, 1.0)


def write_captures(folder: PathLike, *, fingers: int = 12, impressions: int = 4, seed: int = 0) -> Path:
    """Fill `folder` with live/ and spoof/<species>/ pictures to train a detector on."""

    def write_finger(number: int) -> None:
        finger = GeneratedFinger(seed + number)
        for touch in range(impressions):
            name, species = f"{seed + number}_{touch}.png", SPECIES[touch % len(SPECIES)]
            write_image(Path(folder, "live", name), finger.impression(touch), dpi=DPI)
            write_image(Path(folder, "spoof", species, name), finger.impression(touch, species), dpi=DPI)

    parallel_map(write_finger, range(fingers))
    return Path(folder)


def _flow(random: np.random.Generator, side: int) -> Floats:
    """Sherlock and Monro's model: the angle turns half a circle around each core, and back around each delta."""
    y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    lean = random.choice([-1, 1])
    core = complex(*random.normal((0, -0.12), 0.06))
    singular = [(core, complex(lean * random.uniform(0.25, 0.6), random.uniform(0.35, 0.7)))]
    if random.random() < 0.4:  # a whorl
        singular.append(
            (core + complex(*random.normal((0, 0.2), 0.05)), complex(-lean * 0.55, random.uniform(0.4, 0.7)))
        )
    return np.asarray(sum(np.angle((x + 1j * y - core) / (x + 1j * y - delta + 1e-9)) for core, delta in singular) / 2)


def _placed(relief: Floats, random: np.random.Generator) -> Floats:
    """Turned, shifted and stretched, as by one touch."""
    y, x = np.indices((HEIGHT, WIDTH), np.float32)
    place = (x - WIDTH / 2 + 1j * (y - HEIGHT / 2)) * np.exp(1j * random.uniform(-0.25, 0.25))
    place += complex(*random.uniform(-18, 18, 2) + _SIDE / 2)
    across, down = (part.astype(np.float32) + 2 * _noise(random, x.shape, 110) for part in (place.real, place.imag))
    return np.asarray(cv2.remap(relief, across, down, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT), np.float32)


def _contact(random: np.random.Generator) -> Floats:
    y, x = np.ogrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j]
    across, down = random.uniform(0.8, 0.95, 2)
    return np.asarray((8 * (1 - np.abs(x / across) ** 2.4 - np.abs(y / down) ** 2.4)).clip(0, 1))


def _specks(random: np.random.Generator, density: float, radius: float) -> Floats:
    return smooth((random.random((HEIGHT, WIDTH)) < density).astype(np.float32), radius)


def _noise(random: np.random.Generator, shape: tuple[int, ...], grain: int) -> Floats:
    coarse = random.standard_normal((shape[0] // grain + 2, shape[1] // grain + 2), np.float32)
    return np.asarray(cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)
