"""The words that folders and tables use for what a sample is, as plain names."""

import re
import unicodedata

LIVE_WORDS = ("live", "alive", "real", "bonafide", "bona_fide", "genuine")
SPOOF_WORDS = ("spoof", "spoofs", "spoofed", "fake", "fakes", "attack", "attacks")
LIVE_OR_SPOOF = dict.fromkeys(LIVE_WORDS, "live") | dict.fromkeys(SPOOF_WORDS, "spoof")

ONLY_SOURCE = "score"  # the source of a table that names none

_SPELLINGS = {"gelatin": "gelatine", "playdough": "playdoh"}


def plain_name(name: str) -> str:
    """A column name or a label, without regard to letter case, spaces and dashes."""
    return re.sub(r"[\s_.-]+", "_", unicodedata.normalize("NFKC", name).strip(" \t\r\"'").casefold())


def species_name(word: str) -> str:
    """One name for a species that data sets spell in several ways, such as `Wood Glue` and `WoodGlue`."""
    joined = re.sub(r"[\s_-]+", "", word.casefold())
    return _SPELLINGS.get(joined, joined)
