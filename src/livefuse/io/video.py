"""Frames from a clip, a folder of pictures, a sequence of samples or a single still; streamed, in bounded memory."""

import io
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np

from livefuse.errors import InputError, LimitError, missing_extra
from livefuse.io.files import PathLike, naming
from livefuse.io.images import SUFFIXES, Image, Sample, find_images, read_image

VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".avi", ".webm", ".mkv"})
MAX_FRAMES = 3600
MAX_FRAME_PIXELS = 4096 * 2304
FRAME_RATE = 25  # assumed where frames have no times

Clip: TypeAlias = Sample | Sequence[Sample]

_FRAME_NAME = re.compile(r"frame[_ -]?\d+", re.IGNORECASE)
# Other containers, such as playlists, would have FFmpeg open further files and addresses.
_ONLY_MEDIA = {"format_whitelist": "mov,mp4,m4a,3gp,3g2,mj2,avi,matroska,webm", "protocol_whitelist": "none"}


class Frame(NamedTuple):
    """`picture` converts the frame, which most frames never need."""

    time: float
    picture: Callable[[], Image]


def clip_name(clip: Clip) -> str:
    return os.fspath(clip) if isinstance(clip, str | os.PathLike) else clip.name if isinstance(clip, Image) else "clip"


def read_frames(clip: Clip, limit: int = MAX_FRAMES) -> Iterator[Frame]:
    """At least one frame, and at most `limit`. It can be called again for the same frames."""
    count = 0
    for count, frame in enumerate(_frames(clip), 1):
        if count > limit:
            raise LimitError(f"{clip_name(clip)}: longer than the limit of {limit:,} frames")
        yield frame
    if not count:
        raise InputError(f"{clip_name(clip)}: has no frames")


def spread(frames: Iterator[Frame], most: int) -> list[Frame]:
    """Evenly spaced frames, from half of `most` up to it, without knowing beforehand how many there are."""
    kept, stride = [], 1
    for number, frame in enumerate(frames):
        if number % stride == 0:
            kept.append(frame)
        if len(kept) > most:
            kept, stride = kept[::2], 2 * stride
    return kept


def find_samples(path: PathLike) -> list[Path]:
    """The stills and clips below a folder. A folder of pictures named like frame_001 is one clip."""
    files = find_images(path, SUFFIXES | VIDEO_SUFFIXES)
    mixed = {file.parent for file in files if not _FRAME_NAME.fullmatch(file.stem)}
    if not Path(path).is_dir():
        return files
    return list(dict.fromkeys(file if file.parent in mixed else file.parent for file in files))


def _frames(clip: Any) -> Iterator[Frame]:
    if isinstance(clip, str | os.PathLike) and Path(clip).is_dir():
        clip = sorted(find_images(clip), key=lambda file: [part.zfill(12) for part in re.split(r"(\d+)", file.name)])
    elif isinstance(clip, str | os.PathLike | bytes | bytearray | memoryview):
        with naming(clip_name(clip), "read"), _opened(clip) as file:
            start = file.read(12)
            if (
                start[4:8] in (b"ftyp", b"moov", b"mdat", b"wide", b"free")
                or start[8:] == b"AVI "
                or start[:4] == b"\x1aE\xdf\xa3"
            ):
                file.seek(0)
                yield from _decode(file, clip_name(clip))
                return
    is_sequence = isinstance(clip, list | tuple) or (
        isinstance(clip, np.ndarray) and (clip.ndim == 4 or (clip.ndim == 3 and clip.shape[2] > 4))
    )
    for number, sample in enumerate(clip if is_sequence else [clip]):
        yield Frame(number / FRAME_RATE, partial(read_image, sample))


def _opened(clip: Any) -> AbstractContextManager[IO[bytes]]:
    return Path(clip).open("rb") if isinstance(clip, str | os.PathLike) else io.BytesIO(clip)


def _decode(file: IO[bytes], name: str) -> Iterator[Frame]:
    with missing_extra("face"):
        import av
    try:
        with av.open(file, "r", container_options=_ONLY_MEDIA) as container:
            if not container.streams.video or container.streams.video[0].codec_context is None:
                raise InputError(f"{name}: holds no video that can be decoded")
            stream = container.streams.video[0]
            width, height = stream.codec_context.width, stream.codec_context.height
            if width * height > MAX_FRAME_PIXELS:
                raise LimitError(f"{name}: {width}x{height} is larger than the limit of 4096x2304")
            stream.codec_context.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
            for number, frame in enumerate(container.decode(stream)):
                yield Frame(number / FRAME_RATE if frame.time is None else frame.time, partial(_upright, frame))
    except (av.FFmpegError, OSError) as error:
        raise InputError(f"{name}: the clip is damaged ({error.strerror})") from error


def _upright(frame: Any) -> Image:
    return read_image(np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90)))
