"""A site: enrol people, and answer whether an attempt is theirs."""

import copy
import getpass
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self

from sqlalchemy import Connection

from livefuse.errors import (
    InputError,
    RefusedSampleError,
    SiteError,
    UnknownPersonError,
    UnknownSourceError,
    check_choice,
)
from livefuse.io.files import PathLike
from livefuse.io.models import Model
from livefuse.liveness.detector import KIND, Detector
from livefuse.site import enrolment, founding
from livefuse.site.configuration import CALIBRATION, Configuration
from livefuse.site.decision import Decision, Enrolment, SourceResult
from livefuse.site.index import Index
from livefuse.site.judgement import judge
from livefuse.site.lookalikes import face_discount, note_face
from livefuse.site.names import person_name
from livefuse.site.policy import Mix, Policy
from livefuse.site.probes import Probe, examine_all
from livefuse.site.search import choose, search
from livefuse.site.settings import Settings
from livefuse.site.store import Event, Impression, Person, Store, record
from livefuse.traits import AnySample

if TYPE_CHECKING:
    from livefuse.datasets.scores import ScoreTable

Samples = Mapping[str, AnySample]
# Has the last word on a decision, in the transaction that logs it.
Guard = Callable[[Connection, Decision, Mapping[str, Probe]], Decision]


@dataclass
class _Cache:
    configuration: Configuration | None = None


class Site:
    """Open with `Site(folder)`, or make one with `Site.create`. Threads and processes may share a site."""

    def __init__(
        self,
        location: PathLike,
        *,
        key_file: PathLike | None = None,
        face_engine: str | None = None,
        face_models: PathLike | None = None,
    ) -> None:
        self.storage = founding.open_storage(location, key_file)
        self.actor = _user()
        self._face = face_engine, face_models
        self._cache = _Cache()
        self._index = Index()

    @classmethod
    def open(cls, location: PathLike, **options: Any) -> Self:
        return cls(location, **options)

    @classmethod
    def create(
        cls,
        location: PathLike,
        *,
        finger_detector: Detector | PathLike | None = None,
        face_detector: Detector | PathLike | None = None,
        key_file: PathLike | None = None,
        **settings: Any,
    ) -> Self:
        """`settings` are the fields of `Settings`. A site needs a detector, unless it is made with `liveness=False`."""
        first = Configuration(0, Settings(), {}).changed(_models(finger_detector, face_detector), settings)

        def furnish(store: Store) -> None:
            first.write(store)
            record(store.connection, _user(), "init", None, "done")

        founding.found(location, key_file, furnish)
        return cls(location, key_file=key_file)

    @property
    def settings(self) -> Settings:
        return self.configuration().settings

    def configure(
        self,
        *,
        finger_detector: Detector | PathLike | None = None,
        face_detector: Detector | PathLike | None = None,
        **settings: Any,
    ) -> None:
        """Change detectors or settings. Everyone stays enrolled. A new detector ends any calibration."""
        models = _models(finger_detector, face_detector)
        with self.storage.changing() as store:
            before = self._current(store)
            after = before.changed(models, settings)
            if any(faces for _, faces in store.mixes()) and after.settings.face_engine != before.settings.face_engine:
                raise SiteError(
                    f"faces here were enrolled with {before.settings.face_engine}; forget those people first"
                )
            if models or after.settings.liveness > before.settings.liveness:
                store.put_model(CALIBRATION, None)
            self._adopt(
                store,
                after,
                "configure",
                ", ".join([*(f"{t} detector" for t in models), *(f"{k}={v}" for k, v in settings.items())]),
            )

    def calibrate(self, table: "PathLike | ScoreTable") -> list[str]:
        """Refit the rule and thresholds to this site's own labelled scores. Returns notes on what they cannot show."""
        from livefuse.datasets.scores import ScoreTable, read_scores  # Polars is slow to import
        from livefuse.site.calibration import measure_site

        scores = table if isinstance(table, ScoreTable) else read_scores(table)
        with self.storage.changing() as store:
            configuration = self._current(store).changed({}, {})
            measured, notes = measure_site(scores, configuration.settings)
            store.put_model(CALIBRATION, measured.to_bytes())
            self._adopt(store, configuration, "calibrate", f"{len(measured.attempt)} samples")
        return notes

    def policies(self) -> dict[Mix, Policy]:
        """The threshold and expected FRR for each mix of sources that people have, when they present all of them."""
        with self.storage.reading() as store:
            mixes = [Mix(*mix) for mix in sorted(store.mixes())]
        configuration = self.configuration()
        return {
            mix: self._policy(configuration, mix, mix) for mix in mixes if sum(mix) >= configuration.settings.require
        }

    def enroll(
        self,
        person: str,
        samples: Samples,
        *,
        attended: bool = False,
        existing: Literal["refuse", "replace", "add"] = "refuse",
    ) -> Enrolment:
        """Enrol a person, or more sources for one: all of the samples or none.

        `attended` vouches that they are alive. `existing` says what to do about a source that the person has already.
        """
        person, examiner = person_name(person), self.configuration()
        check_choice("choice for an existing source", existing, ("refuse", "replace", "add"))
        probes = examine_all(examiner, samples)
        try:
            enrolment.check_samples(probes, attended)
        except RefusedSampleError as error:
            with self.storage.database.writing() as connection:
                record(connection, self.actor, "enroll", person, "refused", str(error))
            raise
        with self.storage.changing() as store:
            configuration, enrolled = self._current(store), store.impressions(person)
            if configuration.version != examiner.version:
                raise SiteError("the site was configured while these samples were examined; enrol again")
            store.put_impressions(person, enrolment.merge(configuration, person, enrolled, probes, existing))
            sources = tuple(sorted({*enrolled, *probes}))
            if (face := probes.get("face")) and face.template and "face" not in enrolled:
                note_face(store, configuration.trait("face"), person, face.template)
            if face and configuration.settings.face_engine is None:
                engine = face.template.engine  # type: ignore[union-attr]
                self._adopt(
                    store, configuration.changed({}, {"face_engine": engine}), "configure", f"face_engine={engine}"
                )
            else:
                configuration.prepare(store, Mix.of(sources))
            record(store.connection, self.actor, "enroll", person, "done", ", ".join(probes) + ", attended" * attended)
        results = {source: SourceResult("supports", None, own.liveness, own.quality) for source, own in probes.items()}
        return Enrolment(person, results, sources, configuration.settings.liveness)

    def verify(self, person: str, samples: Samples, *, guard: Guard | None = None) -> Decision:
        """Is this the enrolled person, present and alive?"""
        person = person_name(person)
        with self.storage.reading() as store:
            configuration, enrolled = self._current(store), store.impressions(person)
        probes = examine_all(configuration, samples)  # for unknown people too, whom the time taken must not give away
        error = _mismatch(person, enrolled, probes)
        if error:
            faults = {source: SourceResult("unusable", reason=own.fault) for source, own in probes.items() if own.fault}
            decision = Decision("reject", person, str(error), configuration.settings.liveness, faults)
        else:
            decision = judge(
                configuration,
                person,
                enrolled,
                probes,
                face_discount(store.state),
                partial(self._policy, configuration),
            )
        decision = self._conclude("verify", decision, probes, guard)
        if error and guard is None:
            raise error
        return decision

    def identify(self, samples: Samples, *, guard: Guard | None = None) -> Decision:
        """Who is this? The decision names a person only if it accepts. The source "finger" stands for any finger."""
        configuration, shelves = self._index.current(self.storage, self._current)
        probes = examine_all(configuration, samples)
        candidates, crowd = search(shelves, probes)
        decisions = []
        for candidate in candidates:
            with self.storage.reading() as store:
                enrolled = store.impressions(candidate.person)
            own = {source: probe for source, probe in candidate.probes.items() if source in enrolled}
            if own:  # unless they have just been forgotten
                policy_for = partial(self._policy, configuration, crowd=crowd)
                decisions.append(
                    judge(configuration, candidate.person, enrolled, own, face_discount(store.state), policy_for)
                )
        return self._conclude("identify", choose(decisions, probes, configuration.settings.liveness), probes, guard)

    def people(self, *, after: str = "", limit: int | None = None) -> list[Person]:
        with self.storage.reading() as store:
            return store.people(after, limit)

    def forget(self, person: str) -> None:
        """Remove a person, leaving none of their templates in the database's files. The audit log keeps their name."""
        person = person_name(person)
        with self.storage.changing() as store:
            if not store.remove(person):
                raise UnknownPersonError(f"{person} is not enrolled")
            record(store.connection, self.actor, "forget", person, "done")
        self._index.drop(person)
        self.storage.database.scrub()

    def audit(self, *, person: str | None = None, before: int | None = None, limit: int = 100) -> list[Event]:
        """The latest events, newest first; or those before the one with that id."""
        with self.storage.reading() as store:
            return store.events(person and person_name(person), before, limit)

    def rotate_key(self) -> None:
        """Encrypt every template with a new key, and destroy the old one. Cut short at any point, it loses nothing."""
        with self.storage.changing() as store:
            store.reseal(store.vault.add_key())
            record(store.connection, self.actor, "rotate-key", None, "done")
        self.storage.database.scrub()
        with self.storage.changing() as store:
            store.vault.keep_only(store.state.key_id)

    def backup(self, folder: PathLike) -> None:
        founding.copy_site(self.storage, folder)

    def acting_as(self, actor: str) -> Self:
        """The same site, with another name in the audit log."""
        other = copy.copy(self)
        other.actor = actor
        return other

    def configuration(self) -> Configuration:
        with self.storage.reading() as store:
            return self._current(store)

    def close(self) -> None:
        self.storage.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _current(self, store: Store) -> Configuration:
        known = self._cache.configuration
        if known is None or known.version != store.state.settings_version:
            known = self._cache.configuration = Configuration.read(store, self.storage.database.name, self._face)
        return known

    def _adopt(self, store: Store, configuration: Configuration, action: str, detail: str) -> None:
        configuration.write(store)
        for mix in store.mixes():
            configuration.prepare(store, Mix(*mix))
        record(store.connection, self.actor, action, None, "done", detail)

    def _policy(self, configuration: Configuration, enrolled: Mix, presented: Mix, crowd: int = 1) -> Policy:
        if policy := configuration.known_policy(enrolled, presented, crowd):
            return policy
        with self.storage.reading() as store:
            if policy := configuration.stored_policy(store, enrolled, presented, crowd):
                return policy
        with self.storage.changing() as store:
            return configuration.policy(store, enrolled, presented, crowd)

    def _conclude(self, action: str, decision: Decision, probes: Mapping[str, Probe], guard: Guard | None) -> Decision:
        """No decision is given that is not in the log."""
        with self.storage.database.writing() as connection:
            decision = decision if guard is None else guard(connection, decision, probes)
            record(connection, self.actor, action, decision.person, decision.outcome, decision.explanation)
        return decision


def _mismatch(person: str, enrolled: Mapping[str, list[Impression]], probes: Mapping[str, Probe]) -> SiteError | None:
    if not enrolled:
        return UnknownPersonError(f"{person} is not enrolled")
    if unknown := [source for source in probes if source not in enrolled]:
        return UnknownSourceError(f"{person} has no {', '.join(unknown)} enrolled, only {', '.join(enrolled)}")
    return None


def _models(finger: Detector | PathLike | None, face: Detector | PathLike | None) -> dict[str, Model]:
    given = {trait: own for trait, own in (("finger", finger), ("face", face)) if own is not None}
    models = {
        trait: own.to_model() if isinstance(own, Detector) else Model.load(own, KIND) for trait, own in given.items()
    }
    for trait, model in models.items():
        if model.metadata["trait"] != trait:
            raise InputError(f"the {trait} detector that was given is one for a {model.metadata['trait']}")
    return models


def _user() -> str:
    try:
        return f"user:{getpass.getuser()}"
    except (KeyError, OSError):  # a container's user may have no name
        return "user"
