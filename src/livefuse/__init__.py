"""livefuse: is this the enrolled person, present and alive?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from livefuse.datasets.captures import Capture
    from livefuse.datasets.scores import read_scores
    from livefuse.errors import LivefuseError
    from livefuse.fusion.attempts import Attempts
    from livefuse.fusion.model import Fusion
    from livefuse.io.images import read_image
    from livefuse.liveness.detector import Detector
    from livefuse.matching import match
    from livefuse.site.decision import Decision
    from livefuse.site.site import Site

__version__ = "0.1.0"
__all__ = [
    "Attempts",
    "Capture",
    "Decision",
    "Detector",
    "Fusion",
    "LivefuseError",
    "Site",
    "match",
    "read_image",
    "read_scores",
]

# Imported on first use, so that the command line starts without NumPy.
_HOMES = {
    "Attempts": "fusion.attempts",
    "Capture": "datasets.captures",
    "Decision": "site.decision",
    "Detector": "liveness.detector",
    "Fusion": "fusion.model",
    "LivefuseError": "errors",
    "Site": "site.site",
    "match": "matching",
    "read_image": "io.images",
    "read_scores": "datasets.scores",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'livefuse' has no attribute {name!r}")
    return getattr(import_module(f"livefuse.{_HOMES[name]}"), name)
