"""A site's settings, detectors and policies, as they stand between two changes."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from livefuse.errors import InputError, SiteError
from livefuse.io.files import PathLike
from livefuse.io.models import Model
from livefuse.liveness.detector import KIND, Detector
from livefuse.site.policy import Mix, Planner, Policy
from livefuse.site.settings import Settings
from livefuse.site.store import Store
from livefuse.site.threats import Assumed, Measured
from livefuse.traits import TRAITS, Trait, open_trait

CALIBRATION = "calibration"
POLICIES = "policy/"
FaceChoice = tuple[str | None, PathLike | None]  # this process's engine and weights; a site's own engine comes first


@dataclass(frozen=True, eq=False)
class Configuration:
    version: int
    settings: Settings
    models: Mapping[str, Model]  # each trait's detector
    face: FaceChoice = (None, None)
    policies: dict[str, Policy] = field(default_factory=dict)

    @classmethod
    def read(cls, store: Store, name: str, face: FaceChoice) -> "Configuration":
        stored = {trait: store.model(f"detector/{trait}") for trait in TRAITS}
        models = {trait: Model.from_bytes(content, KIND, name) for trait, content in stored.items() if content}
        return cls(store.state.settings_version, Settings.from_json(json.loads(store.state.settings)), models, face)

    def changed(self, models: Mapping[str, Model], changes: Mapping[str, Any]) -> "Configuration":
        """The next version. Giving a detector turns liveness on."""
        if unknown := set(changes) - set(vars(self.settings)):
            raise InputError(f"a site has no setting {unknown.pop()!r}; it has {', '.join(vars(self.settings))}")
        if models and changes.get("liveness") is False:
            raise InputError("give a detector or --no-liveness, not both")
        if folder := changes.get("face_models"):
            changes = {**changes, "face_models": str(Path(folder).absolute())}
        settings = replace(replace(self.settings, liveness=self.settings.liveness or bool(models)), **changes)
        if settings.liveness and not (models or self.models):
            raise SiteError(
                "a site needs a liveness detector: train one with livefuse liveness train and give it with "
                "--finger-detector or --face-detector. With --no-liveness instead, any good copy gets in"
            )
        return Configuration(self.version + 1, settings, {**self.models, **models}, self.face)

    def write(self, store: Store) -> None:
        """Store these settings and detectors. Policies made for earlier ones go."""
        store.change(settings=json.dumps(asdict(self.settings)), settings_version=self.version)
        for trait, model in self.models.items():
            store.put_model(f"detector/{trait}", model.to_bytes())
        store.drop_models(POLICIES)

    def trait(self, name: str) -> Trait:
        if name not in self._traits:
            dpi = self.settings.dpi or (self.models["finger"].metadata["dpi"] if "finger" in self.models else None)
            engine, folder = self.settings.face_engine or self.face[0], self.face[1] or self.settings.face_models
            self._traits[name] = open_trait(name, dpi=dpi, face_engine=engine, face_models=folder)
        return self._traits[name]

    def detector(self, trait: str) -> Detector | None:
        """None only at a site that does not check liveness."""
        self.require_detector(trait)
        return Detector.from_model(self.models[trait], self.trait(trait)) if self.settings.liveness else None

    def require_detector(self, trait: str) -> None:
        if self.settings.liveness and trait not in self.models:
            raise SiteError(f"this site has no {trait} detector: add one with configure --{trait}-detector MODEL")

    def known_policy(self, enrolled: Mix, presented: Mix, crowd: int = 1) -> Policy | None:
        return self.policies.get(_policy_key(self.version, enrolled, presented, crowd))

    def stored_policy(self, store: Store, enrolled: Mix, presented: Mix, crowd: int = 1) -> Policy | None:
        key = _policy_key(self.version, enrolled, presented, crowd)
        if key not in self.policies and (content := store.model(key)):
            self.policies[key] = Policy.from_bytes(content, key)
        return self.policies.get(key)

    def policy(self, store: Store, enrolled: Mix, presented: Mix, crowd: int = 1) -> Policy:
        """Work the policy out if that has not been done, and store it: `store` must be open for changing."""
        if policy := self.stored_policy(store, enrolled, presented, crowd):
            return policy
        calibration = store.model(CALIBRATION)
        measured = Measured.from_bytes(calibration, self.settings.liveness) if calibration else None
        planner = Planner(self.settings, {trait: self._assumed(trait) for trait in set(enrolled.traits)}, measured)
        policy = planner.plan(enrolled, presented, _rounded_up(crowd))
        store.put_model(_policy_key(self.version, enrolled, presented, crowd), policy.to_bytes())
        return policy

    def prepare(self, store: Store, enrolled: Mix) -> list[Policy]:
        """Every policy that people with this mix can need, so that verifying never has to wait for one."""
        return [self.policy(store, enrolled, part) for part in enrolled.parts(self.settings.needed(sum(enrolled)))]

    def _assumed(self, trait: str) -> Assumed:
        self.require_detector(trait)
        genuine = self.trait(trait).typical_genuine_scores()
        if not self.settings.liveness:
            return Assumed(genuine)
        return Assumed(genuine, *(np.asarray(self.models[trait].arrays[kind]) for kind in ("live", "spoof")))

    @cached_property
    def _traits(self) -> dict[str, Trait]:
        return {}


def _rounded_up(crowd: int) -> int:
    """To a power of two, so that a growing site needs few policies."""
    return 1 << math.ceil(math.log2(crowd))


def _policy_key(version: int, enrolled: Mix, presented: Mix, crowd: int) -> str:
    return POLICIES + "/".join(map(str, (version, *enrolled, *presented, _rounded_up(crowd))))
