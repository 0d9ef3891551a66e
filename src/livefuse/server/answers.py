"""What the service answers, and how much of it each role may see."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from livefuse.site.decision import Decision, Outcome, SourceResult


class Answer(BaseModel):
    """A verify key gets only the first three fields, `retake` on a retry, and the `person` who was identified."""

    decision: Outcome
    accepted: bool
    liveness_checked: bool
    retake: dict[str, str] | None = Field(
        None, description="What was wrong with each capture that should be taken again."
    )
    person: str | None = None
    reason: str | None = None
    score: float | None = None
    threshold: float | None = None
    sources: dict[str, SourceResult] | None = None


class Liveness(BaseModel):
    liveness: float | None
    verdict: Literal["live", "spoof", "unusable"]
    reason: str


class PersonRow(BaseModel):
    name: str
    sources: dict[str, int]
    enrolled: datetime


class Problem(BaseModel):
    detail: object


def full_answer(decision: Decision) -> Answer:
    return Answer(**decision.to_dict(), retake=_retakes(decision) or None)


def bare_answer(decision: Decision, *, identified: bool) -> Answer:
    """Scores would let an attacker climb towards an accept, and reasons would say who is enrolled or locked.

    So whatever is not an accept is a retry if a capture was bad, which is so for anyone, and otherwise a reject.
    """
    retake = {} if decision.accepted else _retakes(decision)
    outcome: Outcome = "accept" if decision.accepted else "retry" if retake else "reject"
    person = decision.person if identified and decision.accepted else None
    return Answer(
        decision=outcome,
        accepted=decision.accepted,
        liveness_checked=decision.liveness_checked,
        retake=retake or None,
        person=person,
    )


def _retakes(decision: Decision) -> dict[str, str]:
    return {source: own.reason for source, own in sorted(decision.sources.items()) if own.part == "unusable"}
