"""Whose finger a file shows, as far as its name tells."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_LIVDET_NAMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<person>\d+)_(?P<finger>[LR]\d)(?:[_ ].*)?",  # 0056195_R1_3 and 2102157_R1 (9)
        r"(?P<person>\d+)(?:\.\d*)?T[a-z]*?(?P<finger>[LR](?:thb|idx|mdl|rng|ltl))[a-z]*",  # 031.2TrrRrngBmk
        r"(?P<person>\d+)_(?P<finger>\d+)_\d+",  # 002_4_0
        r"(?:[a-z]+_)*?(?P<finger>(?:thumb|index|middle|ring|little)_(?:left|right)).*",  # FLAT_THUMB_LEFT_5
    )
]
_NUMBERED = re.compile(r"(?P<finger>.+?)(?:[_ -]\d+| ?\(\d+\))")
_SUBJECT_FOLDER = re.compile(r"(?!20[012]\d$)(?:subject|person|user|client|s|p)?[_ -]?\d[\d_-]*", re.IGNORECASE)


class Identity(NamedTuple):
    """Each is empty where unknown."""

    person: str = ""
    finger: str = ""


def identify(folders: Sequence[str], stem: str) -> Identity:
    """From a file's name, or from the folder of one capture that holds it, as in LivDet 2009."""
    for name in (stem, *folders[-1:]):
        if known := livdet_identity(name):
            return known
    numbered = _NUMBERED.fullmatch(stem)
    return Identity("", numbered["finger"].casefold() if numbered else "")


def livdet_identity(name: str) -> Identity | None:
    for pattern in _LIVDET_NAMES:
        if parts := pattern.fullmatch(name):
            return Identity(parts.groupdict().get("person", ""), parts["finger"].casefold())
    return None


def is_subject_folder(name: str) -> bool:
    """Whether a folder is named like a numbered person, and not like a year or a sensor."""
    return _SUBJECT_FOLDER.fullmatch(name) is not None
