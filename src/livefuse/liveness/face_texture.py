"""What the face detectors look at: the face alone, never its backdrop."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from livefuse.arrays import Floats, Pixels
from livefuse.descriptors import bsif, lbp, lbp_top, lpq
from livefuse.descriptors.codes import histogram
from livefuse.descriptors.skin import JOINT_BINS, joint_codes
from livefuse.face.track import Sighting, Track

SIDE = 128
SMALLEST = 48  # pixels across a face, below which it has no texture to judge
_CHANNELS = 6
_PERIOD = 9  # of the detail that joint codes measure against, in pixels
_COLOUR_BINS, _COLOUR_RANGES = (8, 12, 12), (0, 256, 112, 184, 88, 160)  # of Y, Cr and Cb, around those of skin
BLOCKS = (*(bins * _CHANNELS for bins in (59, 59, 256, 256)), *[sum(JOINT_BINS)] * 3, math.prod(_COLOUR_BINS))
_VIEWS = 4


def colour_features(track: Track) -> Floats:
    """The first view is the mean over the frames. The others, single frames mirrored or zoomed, are to learn from."""
    track.require_side(SMALLEST)
    frames = [_describe(own) for own in track.sightings]
    chosen = [track.sightings[view * len(track.sightings) // (_VIEWS - 1)] for view in range(_VIEWS - 1)]
    varied = _describe(chosen[0], mirrored=True), _describe(chosen[1], 1.15), _describe(chosen[2], 0.92, mirrored=True)
    return np.array([np.mean(frames, 0), *varied], np.float32)


def motion_features(track: Track, time_radii: Sequence[int] = (1, 2, 3)) -> Floats:
    """LBP-TOP of the 64x64 face, as in Wild et al. 2016, section 4.2."""
    track.require_side(SMALLEST)
    return lbp_top(track.volume(64), time_radii)[None]


def _describe(sighting: Sighting, zoom: float = 1.0, *, mirrored: bool = False) -> Floats:
    """Fine texture at the camera's own resolution, since resampling wipes out that of a screen or print."""
    sizes, step = (round(sighting.face.side / zoom), SIDE), -1 if mirrored else 1
    unscaled, standard = (sighting.crop(size, zoom)[:, ::step] for size in sizes)
    luma_chroma = cv2.cvtColor(standard, cv2.COLOR_RGB2YCrCb)
    joint = [
        histogram(codes, bins)
        for channel in cv2.split(luma_chroma)
        for codes, bins in zip(joint_codes(channel, _PERIOD), JOINT_BINS, strict=True)
    ]
    colours = cv2.calcHist([luma_chroma], [0, 1, 2], None, _COLOUR_BINS, _COLOUR_RANGES).ravel() / SIDE**2
    return np.asarray(np.sqrt(np.concatenate([*_colour_texture(unscaled), *joint, colours])))


def _colour_texture(rgb: Pixels) -> list[Floats]:
    """LBP, LPQ and BSIF in HSV and YCbCr (after Boulkenafet, Komulainen and Hadid, IEEE TIFS 11(8), 2016)."""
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
    return [describe(channel) for describe in describers for channel in channels]
