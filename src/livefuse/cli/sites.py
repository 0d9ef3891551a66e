"""Commands on a site."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from livefuse.cli.options import (
    Dpi,
    FaceOptions,
    Fmr,
    FormatOption,
    Iapar,
    RuleOptions,
    SiteOptions,
    TableOptions,
    given,
    pairs,
)
from livefuse.cli.output import Format, emit, say
from livefuse.errors import InputError, RefusedSampleError
from livefuse.report.sheets import Percent, Sheet

if TYPE_CHECKING:
    from livefuse.site.decision import Decision
    from livefuse.site.site import Site

Person = Annotated[str, Argument(metavar="PERSON")]
Samples = Annotated[list[str], Argument(metavar="SOURCE=FILE...", help="Such as right-index=a.png or face=clip.mp4.")]
_UNCHECKED = "Liveness was not checked: at this site, any good copy gets in."


@dataclass(frozen=True)
class PolicyOptions:
    finger_detector: Annotated[Path | None, Option(metavar="MODEL", help="From livefuse liveness train.")] = None
    face_detector: Annotated[Path | None, Option(metavar="MODEL")] = None
    no_liveness: Annotated[bool, Option("--no-liveness", help="Match only. Any good copy then gets in.")] = False
    dpi: Dpi = None
    rule: Annotated[str | None, Option(metavar="NAME", help="See livefuse fusion rules.")] = None
    fmr: Fmr = None
    iapar: Iapar = None
    require: Annotated[
        int | None, Option(metavar="N", help="Any N of a person's sources will do; 0 is all of them.")
    ] = None

    def changes(self, face: FaceOptions) -> dict[str, Any]:
        changes = given(**vars(self), **vars(face))
        return changes | ({"liveness": False} if changes.pop("no_liveness") else {})


def init(
    where: SiteOptions, policy: PolicyOptions, rule: RuleOptions, face: FaceOptions, form: FormatOption = Format.TABLE
) -> None:
    """Make a site."""
    from livefuse.fusion.rule import Options
    from livefuse.site.site import Site

    with Site.create(
        where.site, key_file=where.key_file, options=Options(**given(**vars(rule))), **policy.changes(face)
    ) as site:
        _describe(site, form)


def configure(
    where: SiteOptions, policy: PolicyOptions, rule: RuleOptions, face: FaceOptions, form: FormatOption = Format.TABLE
) -> None:
    """Show a site's settings, or change them. Everyone stays enrolled."""
    with where.open() as site:
        changes = policy.changes(face)
        if options := given(**vars(rule)):
            changes["options"] = replace(site.settings.options, **options)
        if changes:
            site.configure(**changes)
        _describe(site, form)


def enroll(
    where: SiteOptions,
    person: Person,
    samples: Samples,
    face: FaceOptions,
    attended: Annotated[
        bool, Option("--attended", help="You saw the samples taken, so enrol even what looks spoofed.")
    ] = False,
    overwrite: Annotated[bool, Option("--replace", help="Overwrite sources that the person has.")] = False,
    add: Annotated[bool, Option("--add", help="Keep them, and add these as further impressions.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Enrol a person, or more sources for one."""
    if add and overwrite:
        raise InputError("give --add or --replace, not both")
    with where.open(face) as site:
        try:
            done = site.enroll(
                person,
                pairs(samples, "SOURCE=FILE"),
                attended=attended,
                existing="add" if add else "replace" if overwrite else "refuse",
            )
        except RefusedSampleError as refusal:
            say(f"Not enrolled: {refusal}")
            raise Exit(1) from refusal
    rows = [
        {
            "person": done.person,
            "source": source,
            "quality": own.quality,
            "liveness": own.liveness if done.liveness_checked else "not checked",
        }
        for source, own in done.enrolled.items()
    ]
    emit(form, rows, document=asdict(done))
    say(f"{done.person} now has {', '.join(done.sources)}.", *[_UNCHECKED] * (not done.liveness_checked))


def verify(
    where: SiteOptions,
    person: Person,
    samples: Samples,
    face: FaceOptions,
    record: Annotated[Path | None, Option(metavar="TABLE", help="Add the scores to this table, for calibrate.")] = None,
    truth: Annotated[
        list[str] | None, Option(metavar="[SOURCE=]WORD", help="For --record: genuine, impostor or spoof.")
    ] = None,
    species: Annotated[str | None, Option(metavar="NAME", help="For --record: what the spoofs are made of.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Is this the enrolled person, present and alive?"""
    if bool(record) != bool(truth):
        raise InputError("--record and --truth go together")
    with where.open(face) as site:
        decision = site.verify(person, pairs(samples, "SOURCE=FILE"))
    if record and truth:
        from livefuse.site.calibration import record_attempt

        words = [word for word in truth if "=" not in word]
        each = pairs([word for word in truth if "=" in word], "SOURCE=WORD")
        record_attempt(
            record, decision, dict.fromkeys(decision.sources if words else (), "".join(words)) | each, species
        )
    _answer(decision, form)


def identify(where: SiteOptions, samples: Samples, face: FaceOptions, form: FormatOption = Format.TABLE) -> None:
    """Find who this is, among everyone enrolled. The source 'finger' stands for any finger."""
    with where.open(face) as site:
        decision = site.identify(pairs(samples, "SOURCE=FILE"))
    _answer(decision, form)


def people(where: SiteOptions, form: FormatOption = Format.TABLE) -> None:
    """List who is enrolled."""
    with where.open() as site:
        everyone = site.people()
    rows = [
        {"person": own.name, "sources": " ".join(own.sources), "enrolled": own.enrolled.isoformat(timespec="seconds")}
        for own in everyone
    ]
    emit(
        form,
        rows,
        ("person", "sources", "enrolled"),
        document=[row | {"sources": own.sources} for row, own in zip(rows, everyone, strict=True)],
    )


def forget(where: SiteOptions, person: Person) -> None:
    """Remove a person and their templates."""
    with where.open() as site:
        site.forget(person)
    say(f"Forgot {person}.")


def calibrate(
    where: SiteOptions,
    table: Annotated[Path, Argument(metavar="TABLE")],
    layout: TableOptions,
    form: FormatOption = Format.TABLE,
) -> None:
    """Refit the rule and thresholds to scores from verify --record."""
    with where.open() as site:
        say(*site.calibrate(layout.read(table)))
        _describe(site, form)


def audit(
    where: SiteOptions,
    person: Annotated[str | None, Option(metavar="NAME", help="Only this person's events.")] = None,
    limit: Annotated[int, Option(min=1, metavar="N")] = 50,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show the latest events: who, when, the decision and why."""
    with where.open() as site:
        events = site.audit(person=person, limit=limit)
    emit(
        form,
        [vars(event) | {"time": event.time.isoformat(timespec="seconds")} for event in events],
        ("id", "time", "actor", "action", "person", "outcome", "reason"),
    )


def rotate_key(where: SiteOptions) -> None:
    """Encrypt the templates with a new key, and destroy the old one."""
    with where.open() as site:
        site.rotate_key()
    say("Done. Earlier backups open only with the key that is in them.")


def backup(where: SiteOptions, folder: Annotated[Path, Argument(metavar="FOLDER")]) -> None:
    """Copy a site, even while it is in use. The copy is itself a site."""
    with where.open() as site:
        site.backup(folder)
    say(f"Wrote {folder}. It holds the key too, so guard it like the site.")


def _answer(decision: "Decision", form: Format) -> None:
    from livefuse.report.decisions import decision_text

    overall = {
        "person": decision.person,
        "decision": decision.outcome,
        "score": decision.score,
        "threshold": decision.threshold,
    }
    rows = [
        overall
        | {
            "source": source,
            **vars(own),
            "reason": own.reason or decision.reason,
            "liveness_checked": decision.liveness_checked,
        }
        for source, own in decision.sources.items()
    ]
    emit(form, rows, document=decision.to_dict(), text=decision_text(decision))
    if not decision.accepted:
        raise Exit(1)


def _describe(site: "Site", form: Format) -> None:
    configuration = site.configuration()
    settings = vars(configuration.settings) | {"require": configuration.settings.require or "all"}
    options = vars(settings.pop("options"))
    settings |= {
        f"{trait}_detector": f"{own.metadata['method']}, for {own.metadata['sensor']}"
        for trait, own in configuration.models.items()
    }
    policies = Sheet(
        "",
        ("sources", "threshold", "expected FRR"),
        [(str(mix), own.threshold, Percent(own.frr)) for mix, own in site.policies().items()],
    )
    shown = settings | {
        "fmr": Percent(configuration.settings.fmr),
        "iapar": Percent(configuration.settings.iapar),
        "liveness": "checked" if settings["liveness"] else "not checked",
    }
    sheets = [Sheet("", ("setting", "value"), list(given(**shown).items())), *[policies] * bool(policies.rows)]
    emit(
        form,
        [settings | options],
        document=settings | {"options": options, "policies": policies.records()},
        text="\n\n".join(own.to_text() for own in sheets),
    )
    say(*[_UNCHECKED] * (not settings["liveness"]))
