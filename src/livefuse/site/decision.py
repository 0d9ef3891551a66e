"""The answer to an attempt."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Outcome = Literal["accept", "reject", "retry"]
Part = Literal["supports", "no match", "spoof", "replay", "unusable", "missing", "not judged"]

NOT_CHECKED = "liveness was not checked"


@dataclass(frozen=True)
class SourceResult:
    """One source's part in a decision. `weight` is how far it lifted the score above what a stranger's would give."""

    part: Part
    match: float | None = None
    liveness: float | None = None
    quality: float | None = None
    weight: float | None = None
    reason: str = ""


@dataclass(frozen=True)
class Decision:
    """True only for an accept. `score` and `threshold` are None where the attempt was not fused."""

    outcome: Outcome
    person: str | None
    reason: str
    liveness_checked: bool
    sources: Mapping[str, SourceResult] = field(default_factory=dict)
    score: float | None = None
    threshold: float | None = None

    @property
    def accepted(self) -> bool:
        return self.outcome == "accept"

    @property
    def explanation(self) -> str:
        """The reason, and that liveness was not checked where that is so."""
        return self.reason if self.liveness_checked else "; ".join(filter(None, [self.reason, NOT_CHECKED]))

    def __bool__(self) -> bool:
        return self.accepted

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        return {"decision": fields.pop("outcome"), "accepted": self.accepted, **fields, "reason": self.explanation}


@dataclass(frozen=True)
class Enrolment:
    """What was just enrolled, and all the sources that the person now has."""

    person: str
    enrolled: Mapping[str, SourceResult]
    sources: tuple[str, ...]
    liveness_checked: bool
