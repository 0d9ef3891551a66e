"""Finding a network's weights: in the user's folder, or on the Hugging Face hub."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from livefuse.errors import LivefuseError, missing_extra


class Weights(NamedTuple):
    file: str
    repository: str | None = None
    sha256: str | None = None


YUNET = Weights(
    "face_detection_yunet_2023mar.onnx",
    "opencv/face_detection_yunet",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
SFACE = Weights(
    "face_recognition_sface_2021dec.onnx",
    "opencv/face_recognition_sface",
    "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
)
DLIB_LANDMARKS = Weights("shape_predictor_5_face_landmarks.dat")
DLIB_RESNET = Weights("dlib_face_recognition_resnet_model_v1.dat")


@cache
def locate(weights: Weights, folder: Path | None) -> str:
    """The file's path. Where its SHA-256 is known, any other content is refused."""
    path = folder / weights.file if folder else None
    if path is None or not path.is_file():
        if weights.repository is None:
            where = f"is not in {folder}" if folder else "is needed"
            raise LivefuseError(
                f"{weights.file} {where}: get it from dlib.net/files, and name its folder with --face-models"
            )
        path = _download(weights.repository, weights.file)
    if weights.sha256 and hashlib.sha256(path.read_bytes()).hexdigest() != weights.sha256:
        raise LivefuseError(f"{path}: has the wrong SHA-256, so it is damaged or another version")
    return str(path)


def _download(repository: str, file: str) -> Path:
    with missing_extra("face"):
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
    if isinstance(cached := try_to_load_from_cache(repository, file), str):
        return Path(cached)  # a door must not need the network
    try:
        return Path(hf_hub_download(repository, file))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise LivefuseError(
            f"{file} could not be downloaded from huggingface.co/{repository}. Put it in a folder and name that with "
            "--face-models, or use --face-engine dlib"
        ) from error
