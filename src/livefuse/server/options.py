"""How a service is set up."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ServiceOptions:
    site: str
    key_file: str | None = None
    face_engine: str | None = None
    face_models: str | None = None
    lockout: bool = True
    replays: bool = True
    max_body: int = 32 << 20
    max_requests: int = 32  # in progress at once, for each worker
    samples: str | None = None  # the demo's folder of prints, which the page then offers
