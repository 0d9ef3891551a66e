"""Face templates, and their scores on the same scale as fingerprints'."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from livefuse.arrays import Floats
from livefuse.errors import InputError, UnusableSampleError, check_choice
from livefuse.face.engines import ENGINES, Engine
from livefuse.face.track import Track, follow
from livefuse.io.files import PathLike
from livefuse.io.models import Model
from livefuse.io.video import Clip

KIND = "face template"


@dataclass(frozen=True, eq=False)
class FaceTemplate:
    engine: str
    vectors: Floats  # one for each frame that was looked at

    def to_bytes(self) -> bytes:
        return Model(KIND, {"engine": self.engine}, {"vectors": self.vectors.astype(np.float32)}).to_bytes()


class FaceGallery:
    def __init__(self, engine: Engine, templates: Sequence[FaceTemplate]) -> None:
        self._engine = engine
        self._templates = [_check_engine(engine, own) for own in templates]
        self._frames = np.concatenate([np.empty((0, 128)), *(own.vectors for own in templates)])
        self._means = np.array([own.vectors.mean(0) for own in templates]).reshape(-1, 128)
        self._owner = np.repeat(np.arange(len(templates)), [len(own.vectors) for own in templates])

    def scores(self, probe: FaceTemplate) -> Floats:
        """Two clips are as far apart as their means, unless a single frame is much further.

        So frames of somebody else, spliced in to look alive, spoil the match.
        """
        distance, vectors = self._engine.distance, _check_engine(self._engine, probe).vectors
        furthest = distance(vectors[:, None], self._means).max(0)
        np.maximum.at(furthest, self._owner, distance(self._frames, vectors.mean(0)))
        return _score(
            self._engine, np.maximum(distance(self._means, vectors.mean(0)), furthest - self._engine.owners[1])
        )

    def all_pairs(self) -> Floats:
        return np.concatenate(
            [np.empty(0), *(self.scores(own)[place + 1 :] for place, own in enumerate(self._templates))]
        )


@dataclass(frozen=True)
class Faces:
    """The face as a trait. Weights are loaded when first needed, so liveness never asks for those of recognition."""

    engine: Engine
    name: ClassVar[str] = "face"

    @classmethod
    def using(cls, engine: str | None = None, folder: PathLike | None = None) -> "Faces":
        engine = engine or os.environ.get("LIVEFUSE_FACE_ENGINE") or "opencv"
        folder = folder or os.environ.get("LIVEFUSE_FACE_MODELS")
        return cls(ENGINES[check_choice("face engine", engine, ENGINES)](Path(folder).absolute() if folder else None))

    def examine(self, sample: Clip) -> Track:
        return follow(sample, self.engine)

    def template(self, specimen: Track) -> FaceTemplate:
        vectors = np.array([self.engine.embed(own.picture, own.face) for own in specimen.sightings], np.float32)
        if not np.isfinite(vectors).all():
            raise UnusableSampleError(specimen.name, "the face could not be described")
        return FaceTemplate(self.engine.name, vectors)

    def extract(self, sample: Clip) -> FaceTemplate:
        return sample if isinstance(sample, FaceTemplate) else self.template(self.examine(sample))

    def load_template(self, content: bytes, name: str) -> FaceTemplate:
        model = Model.from_bytes(content, KIND, name)
        return FaceTemplate(model.metadata["engine"], model.arrays["vectors"])

    def gallery(self, templates: Sequence[FaceTemplate]) -> FaceGallery:
        return FaceGallery(self.engine, templates)

    def typical_genuine_scores(self) -> Floats:
        return _score(self.engine, np.random.default_rng(0).normal(*self.engine.owners, 2000))


def _score(engine: Engine, distance: Floats) -> Floats:
    """-10 log10 of the share of strangers who come that close."""
    from scipy.special import log_ndtr

    mean, deviation = engine.strangers
    return np.asarray(-10 / np.log(10) * log_ndtr((distance - mean) / deviation))


def _check_engine(engine: Engine, template: FaceTemplate) -> FaceTemplate:
    if template.engine != engine.name:
        raise InputError(f"a face template made by {template.engine} cannot be compared by {engine.name}")
    return template
