"""Face data sets' layouts, retold as the plain one: [split/]live/<person> and [split/]spoof/<species>/<person>."""

import re
from collections.abc import Sequence
from pathlib import Path

_CASIA = {
    "live": ("1", "2", "hr_1"),
    "spoof/warped": ("3", "4", "hr_2"),
    "spoof/cut": ("5", "6", "hr_3"),
    "spoof/replay": ("7", "8", "hr_4"),
}
_REPLAY_ATTACK = re.compile(
    r"(?:.*__)?(?:attack_(?P<species>print|mobile|highdef)_)?client(?P<person>\d+)_session\d+_(?P<rest>.*)"
)
_MSU = re.compile(r"(?:real|attack)_client(?P<person>\d+)_[a-z]+_sd(?:_(?P<species>[a-z]+_[a-z]+))?_scene\d+")
_NUAA = re.compile(r"(?P<kind>client|imposter)(?:raw|face|normalized)")


def face_folders(root: str, folders: Sequence[str], name: str) -> tuple[str, ...]:
    """The folders that a sample would be in, were its data set laid out plainly. Other samples keep their own."""
    stem, lowered = Path(name).stem.casefold(), [folder.casefold() for folder in folders]
    if clip := _REPLAY_ATTACK.fullmatch(stem) or _MSU.fullmatch(stem):
        split = [folder for folder in folders if folder.casefold() not in ("real", "attack", "fixed", "hand")]
        return (*split, *(("spoof", clip["species"]) if clip["species"] else ("live",)), clip["person"])
    for place, folder in enumerate(lowered):
        if nuaa := _NUAA.fullmatch(folder):
            return (
                *folders[:place],
                *(("live",) if nuaa["kind"] == "client" else ("spoof", "print")),
                *folders[place + 1 :],
            )
    if lowered and lowered[-1].isdecimal() and name.casefold().endswith(".avi"):
        release = (root.casefold(), *lowered)[-2]
        for label, stems in _CASIA.items():
            if stem in stems and not {"live", "real", "spoof", "fake", "attack"} & set(lowered):
                # The two releases number different people alike.
                return (*folders[:-1], *label.split("/"), f"{1 + ('test' in release)}-{folders[-1]}")
    return tuple(folders)
