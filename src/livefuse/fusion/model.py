"""A trained fusion: a rule, and a threshold that was asked for as rates."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

from livefuse.arrays import Flags, Floats
from livefuse.fusion.attempts import Attempts
from livefuse.fusion.convention import Convention
from livefuse.fusion.fitted import FittedRule
from livefuse.fusion.preparation import prepare
from livefuse.fusion.rule import Options, Training
from livefuse.fusion.rules import DEFAULT_RULE, PLAIN_RULES, RULES
from livefuse.io.files import PathLike, write_file
from livefuse.io.models import Model
from livefuse.io.truth import Truth
from livefuse.metrics.measures import Evaluation, measure_verification
from livefuse.metrics.rates import answered, check_rate, percent, rejected
from livefuse.metrics.thresholds import threshold_for, too_few_for

KIND = "fusion model"
DEFAULT_FMR = 0.001
DEFAULT_IAPAR = 0.05


@dataclass(frozen=True, eq=False)
class Fusion:
    """`notes` says what training assumed. `plain` holds the plain rules, trained alike, for comparison."""

    rule: FittedRule
    threshold: float
    fmr: float = DEFAULT_FMR
    iapar: float = DEFAULT_IAPAR
    convention: Convention = field(default_factory=Convention)
    notes: tuple[str, ...] = ()
    plain: tuple["Fusion", ...] = ()

    @classmethod
    def train(
        cls,
        attempts: Attempts,
        rule: str = DEFAULT_RULE,
        *,
        fmr: float = DEFAULT_FMR,
        iapar: float = DEFAULT_IAPAR,
        options: Options | None = None,
    ) -> "Fusion":
        """Learn a rule, and the threshold that meets `fmr` for impostors and `iapar` for each m and each species."""
        check_rate(fmr, "FMR")
        check_rate(iapar, "IAPAR")
        training, assumptions = prepare(attempts)

        def one(name: str) -> Fusion:
            fitted = FittedRule.fit(name, training, options or Options())
            threshold, notes = _threshold(fitted, training, attempts, fmr, iapar)
            return cls(fitted, threshold, fmr, iapar, attempts.convention, (*assumptions, *notes))

        return replace(one(rule), plain=tuple(replace(one(name), notes=()) for name in PLAIN_RULES if name != rule))

    def score(self, attempts: Attempts) -> Floats:
        """One fused score for each attempt; NaN where a score that the rule needs is missing."""
        return self.rule.score(attempts.following(self.convention))

    def accepts(self, attempts: Attempts) -> Flags:
        return self.score(attempts) >= self.threshold

    def evaluate(self, attempts: Attempts) -> dict[str, Evaluation]:
        """The errors of this rule, and then of the plain ones, each at its stored threshold."""
        attempts.require_truth()
        return {
            fusion.rule.name: measure_verification(attempts.trials(fusion.score(attempts)), fusion.threshold).noting(
                *fusion.notes
            )
            for fusion in (self, *self.plain)
        }

    def save(self, path: PathLike) -> None:
        write_file(path, self.to_model().to_bytes())

    @classmethod
    def load(cls, path: PathLike) -> "Fusion":
        return cls.from_model(Model.load(path, KIND))

    def to_model(self) -> Model:
        every = (self, *self.plain)
        metadata = {
            "rules": [
                {**fusion.rule.describe(), "threshold": fusion.threshold, "notes": fusion.notes} for fusion in every
            ],
            "fmr": self.fmr,
            "iapar": self.iapar,
            "convention": asdict(self.convention),
        }
        arrays = {f"{one.rule.name}:{name}": array for one in every for name, array in one.rule.parameters.items()}
        return Model(KIND, metadata, arrays)

    @classmethod
    def from_model(cls, model: Model) -> "Fusion":
        shared = model.metadata["fmr"], model.metadata["iapar"], Convention.from_json(model.metadata["convention"])
        main, *plain = (
            cls(
                FittedRule.restore(stored, model.under(f"{stored['rule']}:")),
                stored["threshold"],
                *shared,
                tuple(stored["notes"]),
            )
            for stored in model.metadata["rules"]
        )
        return replace(main, plain=tuple(plain))


def _threshold(
    fitted: FittedRule, training: Training, real: Attempts, fmr: float, iapar: float
) -> tuple[float, Sequence[str]]:
    notes = []
    scores = fitted.score(training.attempts)
    trials, seen = training.attempts.trials(scores), real.trials(scores[: len(real)])
    if not RULES[fitted.name].uses_liveness:
        notes.append(f"The rule {fitted.name} ignores liveness.")
    genuine = trials.of(Truth.GENUINE).values
    impostors, *spoofs = (answered(attack.values) for attack in trials.by_spoofs().values())
    if not (seen.has(Truth.SPOOF) or RULES[fitted.name].uses_liveness):
        spoofs = []  # assumed spoofs match like their owners, so such a rule could only refuse both
    if not spoofs:
        notes.append("The threshold is for FMR alone: it promises nothing against spoofs.")
    else:
        spoofs += [answered(attack.values) for attack in seen.by_species().values()]
        fewest = min((len(answered(attack.values)) for m, attack in seen.by_spoofs().items() if m), default=0)
        notes += too_few_for(iapar, fewest, "IAPAR", "attacks for the rarest m")
    notes += too_few_for(fmr, len(answered(seen.of(Truth.IMPOSTOR).values)), "FMR", "impostor attempts")
    limits = [(fmr, impostors), *((iapar, attack) for attack in spoofs if len(attack))]
    threshold = max(threshold_for(rate, attack=attack, genuine=genuine) for rate, attack in limits)
    if (cost := rejected(genuine, threshold).value) > 0.1:
        notes.append(f"These rates cost dearly: {percent(cost)} of the genuine training attempts are rejected.")
    return threshold, notes
