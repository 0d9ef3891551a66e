"""One face, followed through a still or a clip. Identity and liveness are both taken from these few frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from livefuse.arrays import Pixels
from livefuse.errors import UnusableSampleError
from livefuse.face.engines import Engine, Found
from livefuse.io.images import Image
from livefuse.io.video import FRAME_RATE, Clip, clip_name, read_frames, spread

FRAMES = 8
SMALLEST = 24  # pixels across a face, to recognise it
_RIVAL = 0.6  # a second face of this share of the first one's size makes it unclear who is meant
_SURROUND = 1.1  # face sides kept on each side of its centre
_LARGEST = 400


class Sighting(NamedTuple):
    """The face in one frame: where it is, and a picture of it and its surroundings with its place in that."""

    time: float
    in_frame: Found
    picture: Pixels
    face: Found
    digest: bytes

    def crop(self, size: int, zoom: float = 1.0) -> Pixels:
        return crop(self.picture, self.face.centre, self.face.side / zoom, size)


@dataclass(frozen=True, eq=False)
class Track:
    name: str
    clip: Clip
    sightings: Sequence[Sighting]
    fault: str | None = None

    @property
    def digests(self) -> list[bytes]:
        return [own.digest for own in self.sightings]

    @property
    def side(self) -> float:
        return float(np.median([own.in_frame.side for own in self.sightings]))

    @property
    def quality(self) -> float:
        """From 0 to 1: how near the face comes to the 112 pixels that recognition works at."""
        return min(1.0, self.side / 112)

    def require_side(self, least: int) -> None:
        if self.side < least:
            raise UnusableSampleError(
                self.name, f"the face is too small: {self.side:.0f} pixels across, and {least} are needed"
            )

    def volume(self, size: int) -> Pixels:
        """The grey face at a steady frame rate, (time, size, size). Its box moves smoothly between the sightings."""
        times, centres = zip(*((own.time, own.in_frame.centre) for own in self.sightings), strict=True)
        crops: list[Pixels] = []
        for frame in read_frames(self.clip):
            # A slow stretch repeats its frame, for a second at most, and a fast one drops some.
            due = min(round((frame.time - times[0]) * FRAME_RATE) + 1 - len(crops), FRAME_RATE)
            if due > 0:
                centre = complex(np.interp(frame.time, times, centres))
                crops += [crop(frame.picture().pixels, centre, self.side, size)] * due
        return np.array(crops)


def follow(clip: Clip, engine: Engine) -> Track:
    name, frames = clip_name(clip), spread(read_frames(clip), FRAMES)
    found = [_sight(frame.picture(), frame.time, engine, name) for frame in frames]
    sightings = [own for own in found if own]
    if 2 * len(sightings) < len(frames):
        raise UnusableSampleError(name, "no face was found" + " in most of the frames" * bool(sightings))
    track = Track(name, clip, sightings)
    track.require_side(SMALLEST)
    if any(abs(one.in_frame.centre - other.in_frame.centre) > 1.5 * track.side for one, other in pairwise(sightings)):
        raise UnusableSampleError(name, "the face jumps between frames: hold still, with one person in view")
    return track


def crop(picture: Pixels, centre: complex, side: float, size: int) -> Pixels:
    whole = max(round(side), 1)
    corner = round(centre.real - whole / 2), round(centre.imag - whole / 2)
    square = cv2.getRectSubPix(picture, (whole, whole), (corner[0] + (whole - 1) / 2, corner[1] + (whole - 1) / 2))
    return np.asarray(
        cv2.resize(square, (size, size), interpolation=cv2.INTER_AREA if whole > size else cv2.INTER_LINEAR)
    )


def _sight(image: Image, time: float, engine: Engine, name: str) -> Sighting | None:
    rgb = np.asarray(cv2.cvtColor(image.pixels, cv2.COLOR_GRAY2RGB)) if image.colour is None else image.colour
    faces = sorted(_search(rgb, engine), key=lambda face: -face.side)
    if not faces:
        return None
    if len(faces) > 1 and faces[1].side > _RIVAL * faces[0].side:
        raise UnusableSampleError(name, "two faces of similar size: only one person should be in view")
    face, reach = faces[0], round(_SURROUND * faces[0].side)
    size = min(2 * reach, round(2 * _SURROUND * _LARGEST))
    corner = complex(round(face.centre.real - reach), round(face.centre.imag - reach))
    within = face.moved(1, -corner).moved(size / (2 * reach), 0)
    return Sighting(time, face, crop(rgb, face.centre, 2 * reach, size), within, image.digest)


def _search(rgb: Pixels, engine: Engine) -> list[Found]:
    """First at a size that is quick; then smaller, in a margin, for a tight crop; then larger, for a distant face."""
    faces: list[Found] = []
    for zoom, margin in ((1, 0.0), (0.5, 0.25), (0.33, 0.4), (2.2, 0.0)):
        scale = min(zoom * engine.search_side / max(rgb.shape[:2]), 3)
        if min(rgb.shape[:2]) * scale < 16:
            continue
        resized = cv2.resize(
            rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        )
        pad = round(margin * max(resized.shape))
        found = engine.find(np.asarray(cv2.copyMakeBorder(resized, pad, pad, pad, pad, cv2.BORDER_REPLICATE)))
        faces = [face.moved(1, -pad * (1 + 1j)).moved(1 / scale, 0) for face in found] or faces
        if any(face.side >= SMALLEST for face in faces):
            break
    return faces
