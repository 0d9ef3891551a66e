"""What an operator chooses for a site."""

from dataclasses import dataclass, field
from typing import Any

from livefuse.errors import InputError, check_choice
from livefuse.fusion.model import DEFAULT_FMR, DEFAULT_IAPAR
from livefuse.fusion.rule import Options
from livefuse.fusion.rules import DEFAULT_RULE, RULES
from livefuse.io.images import check_dpi
from livefuse.metrics.rates import check_rate
from livefuse.site.names import MAX_SOURCES

LOWEST_FMR, LOWEST_IAPAR = 1e-8, 1e-3


@dataclass(frozen=True)
class Settings:
    liveness: bool = True
    dpi: float | None = None  # else the detector's
    rule: str = DEFAULT_RULE
    options: Options = field(default_factory=Options)
    fmr: float = DEFAULT_FMR
    iapar: float = DEFAULT_IAPAR
    require: int = 0  # how many of a person's sources will do; 0 is all
    face_engine: str | None = None  # chosen when the first face is enrolled, if not before
    face_models: str | None = None

    def __post_init__(self) -> None:
        check_dpi(self.dpi)
        check_choice("rule", self.rule, RULES)
        for name, rate, lowest in (("FMR", self.fmr, LOWEST_FMR), ("IAPAR", self.iapar, LOWEST_IAPAR)):
            if check_rate(rate, name) < lowest:
                raise InputError(f"a site cannot promise an {name} below {lowest:g}")
        if not 0 <= self.require <= MAX_SOURCES:
            raise InputError(f"require from 1 to {MAX_SOURCES} sources, or 0 for all of a person's; not {self.require}")

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Settings":
        return cls(**{**stored, "options": Options(**stored["options"])})

    def needed(self, enrolled: int) -> int:
        return self.require or enrolled
