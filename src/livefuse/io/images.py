"""One reader for pictures, whether they come as paths, encoded bytes or arrays."""

import hashlib
import io
import os
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np
import PIL.Image
import PIL.ImageOps

from livefuse.arrays import Array, Pixels
from livefuse.errors import InputError, LimitError
from livefuse.io.files import PathLike, read_file, write_file

SUFFIXES = frozenset({".png", ".bmp", ".tif", ".tiff", ".jpg", ".jpeg", ".pgm", ".wsq"})
MAX_PIXELS = 50_000_000
MAX_FILE_BYTES = 256 << 20
DEFAULT_DPI = 500
# Below this range ridges cannot be resolved, so a tag such as 72 or 96 describes a screen and not the sensor.
MIN_DPI, MAX_DPI = 200, 4000

_FORMATS = ("PNG", "BMP", "TIFF", "JPEG", "PPM")


@dataclass(frozen=True, eq=False)
class Image:
    """An upright 8-bit picture in grey, and in RGB if it has colour. Its resolution tag is kept where believable."""

    pixels: Pixels
    name: str
    tagged_dpi: float | None = None
    colour: Pixels | None = None

    def dpi(self, known: float | None = None) -> float:
        """The resolution that the caller knows, else the tag, else 500."""
        return check_dpi(known) or self.tagged_dpi or DEFAULT_DPI

    @cached_property
    def digest(self) -> bytes:
        """Equal for equal pixels, however they were encoded."""
        return hashlib.sha256(repr(self.pixels.shape).encode() + self.pixels.tobytes()).digest()


Sample: TypeAlias = PathLike | bytes | bytearray | memoryview | Array | PIL.Image.Image | Image


def check_dpi(dpi: float | None) -> float | None:
    if dpi is not None and not MIN_DPI <= dpi <= MAX_DPI:
        raise InputError(f"the resolution must be from {MIN_DPI} to {MAX_DPI} dpi, not {dpi:g}")
    return dpi


def read_image(sample: Sample, *, bgr: bool = False) -> Image:
    """Read a PNG, BMP, TIFF, JPEG, PGM or WSQ file, its bytes, a Pillow image or an array.

    An array is (height, width) or (height, width, channels). Colour is RGB or RGBA; pass `bgr=True` for OpenCV's order.
    Floats run from 0 to 1, or from 0 to 255. Transparent pixels become white.
    """
    if isinstance(sample, Image):
        return sample
    if isinstance(sample, np.ndarray):
        return _from_array(sample, "array", bgr)
    if isinstance(sample, PIL.Image.Image):
        return _from_pillow(sample.copy(), "image")
    if isinstance(sample, bytes | bytearray | memoryview):
        return decode_image(bytes(sample), "bytes")
    if isinstance(sample, str | os.PathLike):
        return decode_image(read_file(sample, limit=MAX_FILE_BYTES), os.fspath(sample))
    raise InputError(f"a sample is a path, encoded bytes or an array, not {type(sample).__name__}")


def write_image(path: PathLike, pixels: Pixels, *, dpi: float) -> None:
    """Save a PNG file with a resolution tag."""
    encoded = io.BytesIO()
    PIL.Image.fromarray(pixels).save(encoded, "PNG", dpi=(dpi, dpi), compress_level=1)
    write_file(path, encoded.getvalue())


def find_images(path: PathLike, suffixes: Collection[str] = SUFFIXES) -> list[Path]:
    """The pictures below a folder, in order and without hidden ones. Any other path stands for itself."""
    root = Path(path)
    if not root.is_dir():
        return [root]
    found: list[Path] = []
    visited = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        visited.add(Path(folder).resolve())
        subfolders[:] = sorted(
            name for name in subfolders if name[0] != "." and Path(folder, name).resolve() not in visited
        )
        found += [Path(folder, name) for name in names if name[0] != "." and Path(name).suffix.lower() in suffixes]
    if not found:
        raise InputError(f"{root}: holds no files ending in {', '.join(sorted(suffixes))}")
    return sorted(found)


def decode_image(encoded: bytes, name: str) -> Image:
    if encoded.startswith(b"\xff\xa0"):
        from livefuse.io.wsq import decode_wsq  # only this format needs Numba

        pixels, dpi = decode_wsq(encoded, name)
        return Image(pixels, name, dpi if dpi and MIN_DPI <= dpi <= MAX_DPI else None)
    try:
        picture = PIL.Image.open(io.BytesIO(encoded), formats=_FORMATS)
        return _from_pillow(picture, name)
    except InputError:
        raise
    except PIL.UnidentifiedImageError as error:
        raise InputError(f"{name}: not a PNG, BMP, TIFF, JPEG, PGM or WSQ picture") from error
    except (PIL.Image.DecompressionBombError, PIL.Image.DecompressionBombWarning) as error:
        raise LimitError(f"{name}: larger than the limit of {MAX_PIXELS:,} pixels") from error
    except Exception as error:  # Pillow's decoders raise many types on damaged data
        raise InputError(f"{name}: the picture is damaged ({error})") from error


def _from_pillow(picture: PIL.Image.Image, name: str) -> Image:
    _check_size(*picture.size, name)
    across, down = (float(value) for value in picture.info.get("dpi", (0, 0)))
    believable = MIN_DPI <= across <= MAX_DPI and abs(across - down) < 1
    PIL.ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode[0] in "IF":
        picture = PIL.Image.fromarray(_eight_bit(np.asarray(picture), name))
    return _flattened(picture, name, round(across) if believable else None)


def _from_array(array: Array, name: str, bgr: bool) -> Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)) or array.size == 0:
        raise InputError(f"{name}: expected the shape (height, width) or (height, width, channels), not {array.shape}")
    _check_size(array.shape[1], array.shape[0], name)
    if array.ndim == 2:
        return Image(_eight_bit(array, name), name)
    if bgr and array.shape[2] > 2:
        array = array[..., [2, 1, 0, 3][: array.shape[2]]]
    return _flattened(PIL.Image.fromarray(_eight_bit(array, name)), name, None)


def _flattened(picture: PIL.Image.Image, name: str, dpi: float | None) -> Image:
    if picture.has_transparency_data:
        picture = PIL.Image.alpha_composite(PIL.Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    if picture.mode == "L":
        return Image(np.array(picture), name, dpi)
    picture = picture if picture.mode == "RGB" else picture.convert("RGB")
    return Image(np.array(picture.convert("L")), name, dpi, np.asarray(picture))


def _eight_bit(array: Array, name: str) -> Pixels:
    if array.dtype == np.uint8:
        return np.array(array, order="C")  # a copy, since readers reuse their frame buffers
    if array.dtype.kind not in "buif" or not 0 <= array.min() <= array.max() < 1 << 16:
        raise InputError(f"{name}: pixels must be numbers from 0 to 65535")
    brightest = array.max()
    # Sensors put 10, 12 or 14 bits into 16, so white is the top of the smallest depth that holds every value.
    depths = (8, 10, 12, 14, 16) if array.dtype.kind in "ui" else (1, 8, 10, 12, 14, 16)
    white = next((1 << bits) - 1 for bits in depths if round(float(brightest)) < 1 << bits)
    return np.ascontiguousarray(np.rint(array * (255 / white)).clip(0, 255), dtype=np.uint8)


def _check_size(width: int, height: int, name: str) -> None:
    if width * height > MAX_PIXELS:
        raise LimitError(f"{name}: {width}x{height} is larger than the limit of {MAX_PIXELS:,} pixels")
