"""Features kept on disk, a batch of files at a time, so that an interrupted study resumes."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import livefuse
from livefuse.datasets.captures import Capture
from livefuse.errors import InputError
from livefuse.io.files import write_file
from livefuse.io.models import Model
from livefuse.liveness.measurement import Measurement, measure_all
from livefuse.liveness.methods import Setting, find_method
from livefuse.traits import Trait

KIND = "feature cache"
_BATCH = 256


@dataclass(frozen=True, eq=False)
class FeatureCache:
    """Without a folder, it remembers only the latest method's features."""

    folder: Path | None = None
    _latest: dict[str, dict[str, list[Measurement]]] = field(default_factory=dict)

    def measure(
        self, captures: Sequence[Capture], trait: Trait, method: str, settings: Sequence[Setting]
    ) -> list[Measurement]:
        recipe = json.dumps([livefuse.__version__, repr(trait), method, settings], default=np.ndarray.tolist)
        if recipe not in self._latest:
            self._latest.clear()
        known, measured = self._latest.setdefault(recipe, {}), []
        for start in range(0, len(captures), _BATCH):
            batch = captures[start : start + _BATCH]
            key = hashlib.sha256(json.dumps([recipe, *map(_version, batch)]).encode()).hexdigest()
            path = (
                self.folder / f"{key}.safetensors"
                if self.folder and all(isinstance(own.sample, Path) for own in batch)
                else None
            )
            if key not in known and path:
                with suppress(InputError):  # not there, or cut short
                    known[key] = _unpacked(Model.load(path, KIND))
            if key not in known:
                known[key] = measure_all(batch, trait, find_method(trait.name, method), settings)
                if path:
                    write_file(path, _packed(known[key]).to_bytes(), private=True)
            measured += known[key]
        return measured


def _version(capture: Capture) -> object:
    """Changes when the file does."""
    if not isinstance(capture.sample, Path):
        return id(capture.sample)
    files = sorted(capture.sample.iterdir()) if capture.sample.is_dir() else [capture.sample]
    return [
        (os.fspath(file.absolute()), file.stat().st_mtime_ns, file.stat().st_size) for file in files if file.exists()
    ] or str(capture.sample)


def _packed(measurements: Sequence[Measurement]) -> Model:
    rows = [[own.name, len(own.features), own.fault, own.digest.hex(), own.dpi, own.seconds] for own in measurements]
    arrays = {
        f"{row}/{place}": vector for row, own in enumerate(measurements) for place, vector in enumerate(own.features)
    }
    arrays |= {f"{row}/signature": own.signature for row, own in enumerate(measurements) if own.signature is not None}
    return Model(KIND, {"rows": rows}, arrays)


def _unpacked(model: Model) -> list[Measurement]:
    return [
        Measurement(
            name,
            [model.arrays[f"{row}/{place}"] for place in range(count)],
            fault,
            bytes.fromhex(digest),
            model.arrays.get(f"{row}/signature"),
            *rest,
        )
        for row, (name, count, fault, digest, *rest) in enumerate(model.metadata["rows"])
    ]
