"""What a rule is, and the options that rules share."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from livefuse.arrays import Array, Floats
from livefuse.errors import InputError, check_choice
from livefuse.fusion.attempts import Attempts
from livefuse.fusion.normalisation import NORMALISATIONS
from livefuse.fusion.pools import Pool

Parameters: TypeAlias = dict[str, Array]


@dataclass(frozen=True)
class Options:
    """The choices that Wild et al. leave open. The default rule takes none of them."""

    normalisation: str = "min-max"
    phi: str = "3sigma"  # the filter's radius: a distance, a multiple of sigma, or "auto" for cross-validation
    sigma: str = "pooled"  # in two dimensions: "pooled" over the axes, or "radial"
    median: str = "geometric"  # or "coordinate"
    line: str = "logistic"  # or "svm"
    liveness_threshold: float = 0.56  # for "reject": the paper's 0.44, on our scale
    most_spoofs: int | None = None  # the line is learnt on attacks with up to this many; by default on all

    def __post_init__(self) -> None:
        check_choice("normalisation", self.normalisation, NORMALISATIONS)
        check_choice("sigma", self.sigma, ("pooled", "radial"))
        check_choice("median", self.median, ("geometric", "coordinate"))
        check_choice("line", self.line, ("logistic", "svm"))
        if not 0 <= self.liveness_threshold <= 1:
            raise InputError(f"the liveness threshold must be from 0 to 1, not {self.liveness_threshold:g}")
        if self.phi != "auto":
            self.radius()

    def radius(self) -> tuple[float, float]:
        """Phi, as a fixed distance and a multiple of sigma, of which one is 0."""
        parts = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*(sigma|\N{GREEK SMALL LETTER SIGMA})?", str(self.phi).strip())
        if not parts:
            raise InputError(
                f"phi must be a distance such as 0.2, a multiple such as 3sigma, or auto; not {self.phi!r}"
            )
        return (0, float(parts[1])) if parts[2] else (float(parts[1]), 0)


class Training(NamedTuple):
    """Attempts to learn from, some perhaps put together from single samples; and each source's raw samples."""

    attempts: Attempts
    pools: dict[str, Pool]


@dataclass(frozen=True)
class Rule:
    """`learn` and `fuse` see only attempts that have all their scores, on the `scale` that the rule asks for."""

    summary: str
    fuse: Callable[[Attempts, Parameters, Options], Floats]
    learn: Callable[[Training, Options], Parameters] = lambda _training, _options: {}
    scale: Literal["raw", "normalised", "unit"] = "normalised"
    uses_liveness: bool = True
    has_radius: bool = False
    match_overrides_liveness: bool = False
    even_odds: float = -math.inf  # the score below which the rule itself takes an attack to be likelier
