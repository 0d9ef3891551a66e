"""Model files: safetensors arrays, described by one JSON header that states their kind and format version."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from livefuse.arrays import Array
from livefuse.errors import InputError
from livefuse.io.files import PathLike, read_file

FORMAT_VERSION = 1
MAX_MODEL_BYTES = 512 << 20


@dataclass(frozen=True, eq=False)
class Model:
    """What a file holds: `kind` says which class can open it."""

    kind: str
    metadata: Mapping[str, Any]
    arrays: Mapping[str, Array]

    def under(self, prefix: str) -> dict[str, Array]:
        """The arrays whose names begin with `prefix`, by the rest of their names."""
        return {name.removeprefix(prefix): array for name, array in self.arrays.items() if name.startswith(prefix)}

    def to_bytes(self) -> bytes:
        header = json.dumps({"kind": self.kind, "version": FORMAT_VERSION, **self.metadata}, allow_nan=False)
        arrays = {name: np.asarray(array, order="C") for name, array in self.arrays.items()}
        return safetensors.numpy.save(arrays, {"livefuse": header, "sha256": _checksum(header, arrays)})

    @classmethod
    def from_bytes(cls, content: bytes, kind: str, name: str) -> "Model":
        try:
            arrays = safetensors.numpy.load(content)
            # The library reads a header from a path only. It is the JSON that follows its own 8-byte length.
            described = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])["__metadata__"]
            metadata = json.loads(described["livefuse"])
            found, version = metadata.pop("kind"), int(metadata.pop("version"))
        except (SafetensorError, KeyError, ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{name}: not a livefuse {kind}, or damaged") from error
        if version > FORMAT_VERSION:
            raise InputError(f"{name}: written by a later livefuse (format version {version}); upgrade to open it")
        if described.get("sha256") != _checksum(described["livefuse"], arrays):
            raise InputError(f"{name}: damaged: its content does not match its checksum")
        if found != kind:
            raise InputError(f"{name}: holds a {found}, not a {kind}")
        return cls(kind, metadata, arrays)

    @classmethod
    def load(cls, path: PathLike, kind: str) -> "Model":
        return cls.from_bytes(read_file(path, limit=MAX_MODEL_BYTES), kind, str(path))


def _checksum(header: str, arrays: Mapping[str, Array]) -> str:
    digest = hashlib.sha256(header.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype.str}{array.shape}".encode() + array.tobytes())
    return digest.hexdigest()
