"""Labelled captures: from live and spoof folders, a LivDet layout or a CSV manifest."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import TypeAlias

from livefuse.datasets.face_layouts import face_folders
from livefuse.datasets.names import identify, is_subject_folder, livdet_identity
from livefuse.errors import InputError
from livefuse.io.files import PathLike
from livefuse.io.images import find_images
from livefuse.io.labels import LIVE_OR_SPOOF, plain_name, species_name
from livefuse.io.video import find_samples
from livefuse.traits import AnySample

_FILE_COLUMNS = ("file", "path", "filename", "file_name", "image")
_LABEL_COLUMNS = ("truth", "label", "class")

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Capture:
    """A sample whose truth is known. The names are empty where unknown; `finger` counts within its person."""

    sample: AnySample
    live: bool
    species: str = ""
    person: str = ""
    finger: str = ""

    @property
    def identity(self) -> str:
        """The finger's or the face's name, among all people's."""
        return "/".join(filter(None, (self.person, self.finger)))


Data: TypeAlias = PathLike | Sequence[Capture]


def read_captures(data: Data, trait: str = "finger") -> list[Capture]:
    """The captures of one sensor and one split. A folder that holds several is refused, never pooled."""
    if not isinstance(data, str | os.PathLike):
        return list(data)
    parts = read_parts(data, trait)
    if len(parts) > 1:
        shown = ", ".join(str(Path(data, part)) for part in list(parts)[:8])
        raise InputError(
            f"{data}: holds several sensors or splits. Name one of them, or pool them in a manifest: {shown}"
        )
    return next(iter(parts.values()))


def read_parts(path: PathLike, trait: str = "finger") -> dict[str, list[Capture]]:
    """The captures below a folder, apart for each sensor and split, by the subfolder that holds them."""
    root = Path(path)
    if not root.is_dir():
        return {"": _read_manifest(root)}
    parts: dict[str, list[Capture]] = {}
    unlabelled = []
    for file in find_samples(root) if trait == "face" else find_images(root):
        folders = file.relative_to(root).parts[:-1]
        if trait == "face":
            folders = face_folders(root.resolve().name, folders, file.name)
        labels = [index for index, folder in enumerate(folders) if plain_name(folder) in LIVE_OR_SPOOF]
        if not labels:
            unlabelled.append(file)
            continue
        if len({LIVE_OR_SPOOF[plain_name(folders[index])] for index in labels}) > 1:
            raise InputError(f"{file}: lies in both a live and a spoof folder")
        part, capture = _from_folders(file, folders, labels[0], trait == "face")
        parts.setdefault(part, []).append(capture)
    if not parts:
        raise InputError(f"{root}: has no subfolders named live and spoof (or real and fake, or bonafide and attack)")
    if unlabelled:
        logger.warning(
            "Left out %d pictures in neither a live nor a spoof folder, such as %s", len(unlabelled), unlabelled[0]
        )
    return parts


def _from_folders(file: Path, folders: Sequence[str], label: int, face: bool) -> tuple[str, Capture]:
    above, below = list(folders[:label]), folders[label + 1 :]
    live = LIVE_OR_SPOOF[plain_name(folders[label])] == "live"
    person, finger = identify(below, file.stem)
    subjects = [folder for folder in below if is_subject_folder(folder) and not livdet_identity(folder)]
    if above and is_subject_folder(above[-1]):
        subjects.append(above.pop())
    if face:  # a face is its person, whatever the file's number
        person, finger = subjects[-1] if subjects else finger, ""
    materials = [folder for folder in below if not (live or is_subject_folder(folder) or livdet_identity(folder))]
    species = species_name(materials[0]) if materials else ""
    return "/".join(above), Capture(file, live, species, subjects[-1] if subjects else person, finger)


def _read_manifest(path: Path) -> list[Capture]:
    from livefuse.io.tables import read_table  # Polars is slow to import

    table = read_table(
        path,
        lambda names: any(name in _FILE_COLUMNS for name in names) and any(name in _LABEL_COLUMNS for name in names),
        "the columns file and truth",
    )
    file, label = (
        next((name for name in names if name in table), names[0]) for names in (_FILE_COLUMNS, _LABEL_COLUMNS)
    )
    table = table if "person" in table else table.renamed({"person": "subject"})
    table = table if "species" in table else table.renamed({"species": "material"})
    for column in ("sensor", "split"):
        if len(values := table.text(column).drop_nulls().unique().sort()) > 1:
            logger.warning("%s pools several values of %s: %s", path, column, ", ".join(values))
    rows = zip(
        table.text(file, required=True),
        table.labels(label, LIVE_OR_SPOOF, required=True),
        *(table.text(column).fill_null("") for column in ("species", "person", "finger")),
        strict=True,
    )
    captures = []
    for name, truth, species, person, finger in rows:
        location = path.parent / PureWindowsPath(name).as_posix()
        named = identify(location.parts[:-1], location.stem)
        species = species_name(species) if truth == "spoof" else ""
        captures.append(Capture(location, truth == "live", species, person or named.person, finger or named.finger))
    return captures
