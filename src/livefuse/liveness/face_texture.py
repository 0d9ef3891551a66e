"""What the face detectors look at: the face alone, never its backdrop."""

from collections.abc import Sequence

import cv2
import numpy as np

from livefuse.arrays import Floats, Pixels
from livefuse.descriptors import bsif, lbp, lbp_top, lpq
from livefuse.face.track import Track

SIDE = 128
SMALLEST = 48  # pixels across a face, below which it has no texture to judge
_CHANNELS = 6
BLOCKS = (59 * _CHANNELS, 59 * _CHANNELS, 256 * _CHANNELS, 256 * _CHANNELS)
_VIEWS = 4


def colour_features(track: Track) -> Floats:
    """LBP, LPQ and BSIF in HSV and YCbCr (after Boulkenafet, Komulainen and Hadid, IEEE TIFS 11(8), 2016).

    The first view is the mean over the frames. The others, of single frames mirrored or zoomed, are to learn from.
    """
    track.require_side(SMALLEST)
    frames = [_colour_texture(own.crop(SIDE)) for own in track.sightings]
    chosen = [track.sightings[view * len(track.sightings) // (_VIEWS - 1)] for view in range(_VIEWS - 1)]
    varied = [chosen[0].crop(SIDE)[:, ::-1], chosen[1].crop(SIDE, 1.15), chosen[2].crop(SIDE, 0.92)[:, ::-1]]
    return np.array([np.mean(frames, 0), *map(_colour_texture, varied)], np.float32)


def motion_features(track: Track, time_radii: Sequence[int] = (1, 2, 3)) -> Floats:
    """LBP-TOP of the 64x64 face, as in Wild et al. 2016, section 4.2."""
    track.require_side(SMALLEST)
    return lbp_top(track.volume(64), time_radii)[None]


def _colour_texture(rgb: Pixels) -> Floats:
    channels = [
        np.asarray(own)
        for space in (cv2.COLOR_RGB2HSV_FULL, cv2.COLOR_RGB2YCrCb)
        for own in cv2.split(cv2.cvtColor(rgb, space))
    ]
    describers = (
        lambda own: lbp(own, 1, 8, "uniform"),
        lambda own: lbp(own, 2, 8, "uniform"),
        lpq,
        lambda own: bsif(own, 5, 8),
    )
    return np.asarray(np.sqrt(np.concatenate([describe(channel) for describe in describers for channel in channels])))
