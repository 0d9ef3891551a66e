"""What people and sources may be called."""

import re
import unicodedata

from livefuse.errors import InputError

MAX_SOURCES = 12
MAX_IMPRESSIONS = 10


def person_name(name: str) -> str:
    """Any short line of text. Letter case counts; surrounding spaces and the way an accent is encoded do not."""
    name = unicodedata.normalize("NFC", str(name)).strip()
    if not 0 < len(name) <= 200 or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise InputError(f"a person's name is 1 to 200 characters on one line, not {name[:40]!r}")
    return name


def source_name(name: str) -> str:
    plain = re.sub(r"[\s_]+", "-", name.strip().casefold())
    if not re.fullmatch(r"[^\W_][\w-]{0,39}", plain):
        raise InputError(
            f"a source's name is up to 40 letters, digits and dashes, such as right-index; not {name[:60]!r}"
        )
    return plain


def trait_of(source: str) -> str:
    return "face" if source == "face" else "finger"
