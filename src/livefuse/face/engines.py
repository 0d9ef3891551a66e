"""Two engines that find faces and turn them into vectors, behind one interface."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

import cv2
import numpy as np

from livefuse.arrays import Floats, Pixels
from livefuse.errors import LivefuseError, missing_extra
from livefuse.face import weights
from livefuse.face.weights import locate

_loaded = threading.local()  # neither library's networks may be shared between threads


class Found(NamedTuple):
    """A square about a face, placed alike by both engines; and the points by which the engine aligns it."""

    centre: complex
    side: float
    points: Floats

    def moved(self, scale: float, shift: complex) -> "Found":
        return Found(self.centre * scale + shift, self.side * scale, self.points * scale + [shift.real, shift.imag])


class Engine(Protocol):
    name: ClassVar[str]
    # The mean and the deviation of `distance`: between strangers who look much alike, and within one person.
    strangers: ClassVar[tuple[float, float]]
    owners: ClassVar[tuple[float, float]]
    search_side: ClassVar[int]

    def find(self, rgb: Pixels) -> list[Found]: ...
    def embed(self, rgb: Pixels, face: Found) -> Floats: ...
    @staticmethod
    def distance(one: Floats, other: Floats) -> Floats: ...


@dataclass(frozen=True)
class OpenCv:
    """YuNet and SFace. A cosine of 0.55 scores 30; OpenCV's own threshold is 0.363."""

    folder: Path | None
    name: ClassVar[str] = "opencv"
    strangers: ClassVar[tuple[float, float]] = 0.76, 0.10
    owners: ClassVar[tuple[float, float]] = 0.33, 0.11
    search_side: ClassVar[int] = 320

    def find(self, rgb: Pixels) -> list[Found]:
        detector = _network(
            weights.YUNET, self.folder, lambda path: cv2.FaceDetectorYN.create(path, "", (320, 320), 0.8)
        )
        detector.setInputSize(rgb.shape[1::-1])
        rows = detector.detect(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1]
        return [
            Found(
                complex(row[0] + row[2] / 2, row[1] + row[3] * 0.54),
                float(np.sqrt(row[2] * row[3])),
                row[4:14].reshape(5, 2),
            )
            for row in (() if rows is None else rows)
        ]

    def embed(self, rgb: Pixels, face: Found) -> Floats:
        recogniser = _network(weights.SFACE, self.folder, lambda path: cv2.FaceRecognizerSF.create(path, ""))
        row = np.concatenate([np.zeros(4), face.points.ravel(), [1]]).astype(np.float32)[
            None
        ]  # only the points are read
        vector = recogniser.feature(recogniser.alignCrop(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), row)).ravel()
        return np.asarray(vector / np.linalg.norm(vector))

    @staticmethod
    def distance(one: Floats, other: Floats) -> Floats:
        return np.asarray(1 - (one * other).sum(-1) / (np.linalg.norm(one, axis=-1) * np.linalg.norm(other, axis=-1)))


@dataclass(frozen=True)
class Dlib:
    """HOG and a ResNet. `strangers` fits a real population that matched falsely at 72 % at 0.6, and 5 % at 0.45."""

    folder: Path | None
    name: ClassVar[str] = "dlib"
    strangers: ClassVar[tuple[float, float]] = 0.561, 0.067
    owners: ClassVar[tuple[float, float]] = 0.31, 0.08
    search_side: ClassVar[int] = 400

    def find(self, rgb: Pixels) -> list[Found]:
        if not hasattr(_loaded, "hog"):
            _loaded.hog = _dlib().get_frontal_face_detector()
        # The best face may be a little doubtful. A second one counts only if it is sure.
        found, scores, _ = _loaded.hog.run(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 0, -0.25)
        boxes = [box for box, score in zip(found, scores, strict=True) if score > 0.2 or score == max(scores)]
        return [Found(complex(box.center().x, box.center().y), box.width(), np.empty((0, 2))) for box in boxes]

    def embed(self, rgb: Pixels, face: Found) -> Floats:
        landmarks = _network(weights.DLIB_LANDMARKS, self.folder, _dlib().shape_predictor)
        resnet = _network(weights.DLIB_RESNET, self.folder, _dlib().face_recognition_model_v1)
        corners = (face.centre + half * face.side * (1 + 1j) for half in (-0.5, 0.5))
        shape = landmarks(rgb, _dlib().rectangle(*(round(value) for own in corners for value in (own.real, own.imag))))
        return np.array(resnet.compute_face_descriptor(rgb, shape))

    @staticmethod
    def distance(one: Floats, other: Floats) -> Floats:
        return np.asarray(np.linalg.norm(one - other, axis=-1))


ENGINES: dict[str, Callable[[Path | None], Engine]] = {"opencv": OpenCv, "dlib": Dlib}


def _network(which: weights.Weights, folder: Path | None, load: Callable[[str], Any]) -> Any:
    path = locate(which, folder)
    if path not in vars(_loaded):
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # OpenCV 5 warns about its own defaults
        try:
            vars(_loaded)[path] = load(path)
        except (RuntimeError, cv2.error) as error:
            raise LivefuseError(f"{path}: damaged, or not the weights that its name says") from error
    return vars(_loaded)[path]


def _dlib() -> Any:
    with missing_extra("dlib"):
        import dlib
    return dlib
