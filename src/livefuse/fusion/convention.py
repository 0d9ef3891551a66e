"""How a vendor's scores differ from ours, in which higher is better and a failure is NaN."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Convention:
    """`lower_is_better` names "match" or "liveness" of every source, or that of one, as in "face.match"."""

    lower_is_better: tuple[str, ...] = ()
    failure_codes: tuple[float, ...] = ()

    def sign(self, source: str, kind: str) -> int:
        return -1 if {kind, f"{source}.{kind}"} & set(self.lower_is_better) else 1

    def __or__(self, other: "Convention") -> "Convention":
        return Convention(
            tuple(sorted({*self.lower_is_better, *other.lower_is_better})),
            tuple(sorted({*self.failure_codes, *other.failure_codes})),
        )

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Convention":
        return cls(tuple(stored["lower_is_better"]), tuple(stored["failure_codes"]))
