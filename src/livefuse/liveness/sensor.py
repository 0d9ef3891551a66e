"""Telling a detector's own sensor from any other, by its grey scale, its sharpness and its noise."""

from dataclasses import dataclass

import cv2
import numpy as np

from livefuse.arrays import Floats, Integers
from livefuse.liveness.skin import Skin

_TILE = 8
_COSINES = cv2.dct(np.eye(_TILE, dtype=np.float32), flags=cv2.DCT_ROWS)
_JITTER = 0.05  # added to every feature's spread, so that one which never varied in training may vary a little
# Times the distance within which 95 % of the sensor's own pictures lie. On seven of nine real sensors, its other
# people's prints stayed below 1.6, and other sensors' prints lay above 2.2.
_MARGIN = 2.0


def signature(skin: Skin) -> Floats:
    """Grey quantiles, gaps and saturation in the grey scale, and the energy at 16 spatial frequencies."""
    inside = skin.part > 0
    shares = cv2.calcHist([skin.pixels], [0], skin.part, [256], [0, 256]).ravel() / inside.sum()
    quantiles = np.searchsorted(shares.cumsum(), [0.005, 0.05, 0.25, 0.5, 0.75, 0.95, 0.995]) / 32
    ragged = np.log(np.abs(np.diff(shares[3:-3], 2)).sum() * np.sqrt(inside.sum()) / 30 + 0.3)
    saturated = 3 * np.cbrt([shares[0], shares[255], shares[250:255].sum()])
    rows, columns = (side // _TILE for side in skin.pixels.shape)
    grid = skin.pixels[: rows * _TILE, : columns * _TILE].reshape(rows, _TILE, columns, _TILE).swapaxes(1, 2)
    tiles = grid[inside[_TILE // 2 :: _TILE, _TILE // 2 :: _TILE][:rows, :columns]]
    # Tile by tile: one large product would wake BLAS's threads, which then spin on the cores that other prints need.
    spectra = _COSINES.T @ tiles.astype(np.float32) @ _COSINES
    energy = np.log(np.square(spectra) + np.float32(0.3)).sum(0) / max(len(tiles), 1)
    return np.concatenate([quantiles, [ragged], saturated, energy.reshape(4, 2, 4, 2).mean((1, 3)).ravel()])


@dataclass(frozen=True, eq=False)
class Sensor:
    """An ellipsoid around a sensor's signatures, live and spoofed alike: `whitening` maps it to the unit ball."""

    centre: Floats
    whitening: Floats

    @classmethod
    def learn(cls, signatures: Floats, fold: Integers) -> "Sensor":
        held_out = [cls._around(signatures[fold != own]).distance(signatures[fold == own]) for own in np.unique(fold)]
        whole = cls._around(signatures)
        usual = max(float(np.quantile(np.concatenate(held_out), 0.95)), np.sqrt(signatures.shape[1]) / 2)
        return cls(whole.centre, whole.whitening / (_MARGIN * usual))

    def distance(self, signatures: Floats) -> Floats:
        """Above 1, the picture is from another sensor."""
        return np.asarray(np.linalg.norm((signatures - self.centre) @ self.whitening, axis=-1))

    @classmethod
    def _around(cls, signatures: Floats) -> "Sensor":
        covariance = np.cov(signatures.T) + _JITTER**2 * np.eye(signatures.shape[1])
        return cls(signatures.mean(0), np.linalg.cholesky(np.linalg.inv(covariance)))
