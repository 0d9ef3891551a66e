"""What a sample or an attempt really is."""

from enum import IntEnum


class Truth(IntEnum):
    """Ordered so that an attempt's truth is the highest of its samples'."""

    UNKNOWN = -1
    GENUINE = 0
    IMPOSTOR = 1
    SPOOF = 2

    def __str__(self) -> str:
        return self.name.lower()
