"""A trained liveness model for one sensor."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from livefuse.arrays import Array, Floats
from livefuse.datasets.captures import Capture, Data, read_captures
from livefuse.errors import InputError
from livefuse.io.files import PathLike, write_file
from livefuse.io.models import Model
from livefuse.io.truth import Truth
from livefuse.liveness.linear import Linear
from livefuse.liveness.measurement import Measurement, measure, measure_all
from livefuse.liveness.methods import DEFAULT_METHOD, Method, find_method
from livefuse.liveness.sensor import Sensor
from livefuse.liveness.training import TrainingSet, require_both_classes, tokens
from livefuse.metrics.measures import Evaluation, measure_liveness
from livefuse.metrics.rates import accepted, percent, rejected
from livefuse.metrics.trials import Trials
from livefuse.parallel import parallel_map
from livefuse.traits import AnySample, Trait, open_trait

KIND = "detector"
LIVE_THRESHOLD = 0.5


@dataclass(frozen=True)
class Verdict:
    """`liveness` runs from 0 to 1, and is None for an unusable sample. True only for "live"."""

    file: str
    liveness: float | None
    verdict: Literal["live", "spoof", "unusable"]
    reason: str = ""

    def __bool__(self) -> bool:
        return self.verdict == "live"


@dataclass(frozen=True)
class Summary:
    """What a model file says about its detector."""

    trait: str
    method: str
    sensor: str
    dpi: float | None
    live: int
    spoofs: Mapping[str, int]  # by species
    cross_validated_ace: float
    grouped_by: str
    setting: Mapping[str, Any]
    chosen: Mapping[str, Any]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Detector:
    """Train one with `Detector.train`, or open one with `Detector.load`. It is safe to share between threads."""

    summary: Summary
    arrays: Mapping[str, Array]
    reader: Trait

    @classmethod
    def train(
        cls,
        data: Data,
        *,
        trait: str = "finger",
        method: str = DEFAULT_METHOD,
        dpi: float | None = None,
        sensor: str | None = None,
        options: Mapping[str, Any] | None = None,
        face_engine: str | None = None,
        face_models: PathLike | None = None,
    ) -> "Detector":
        """Learn from one sensor's live and spoofed captures. `options` fixes settings of the method's descriptor."""
        recipe, captures = find_method(trait, method), read_captures(data, trait)
        settings = recipe.candidates(options or {})
        require_both_classes(captures)
        reader = open_trait(trait, dpi=dpi, face_engine=face_engine, face_models=face_models)
        training = TrainingSet.of(captures, measure_all(captures, reader, recipe, settings))
        name = sensor or (Path(data).resolve().name if isinstance(data, str | os.PathLike) else "unnamed")
        return cls.learn(training, reader, method, settings, name)

    @classmethod
    def learn(
        cls, training: TrainingSet, reader: Trait, method: str, settings: list[Mapping[str, Any]], sensor: str
    ) -> "Detector":
        """The second half of `train`, for captures that are already measured."""
        resolutions = {own.dpi for own in training.measurements}
        if len(resolutions) > 1:
            listed = ", ".join(f"{dpi:g}" for dpi in sorted(filter(None, resolutions)))
            raise InputError(f"the pictures have several resolutions ({listed} dpi); give the sensor's with --dpi")
        place, learnt = training.learn(find_method(reader.name, method))
        live, spoof = learnt.held_out[training.live], learnt.held_out[~training.live]
        ace = (rejected(live, LIVE_THRESHOLD).value + accepted(spoof, LIVE_THRESHOLD).value) / 2
        notes = [
            *training.notes,
            *[f"This detector is weak: it errs on {percent(ace)} of its own captures."] * (ace > 0.15),
        ]
        arrays: dict[str, Array] = {
            "weights": learnt.model.weights,
            "bias": learnt.model.bias,
            "live": live,
            "spoof": spoof,
        }
        arrays["pictures"] = tokens([own.digest for own in training.measurements])
        arrays["people"] = tokens(sorted({capture.person for capture in training.captures} - {""}))
        arrays |= {f"setting/{name}": value for name, value in settings[place].items() if isinstance(value, np.ndarray)}
        if reader.name == "finger":
            own = Sensor.learn(np.array([own.signature for own in training.measurements]), training.folds.fold)
            arrays |= {"sensor/centre": own.centre, "sensor/whitening": own.whitening}
            reader = open_trait("finger", dpi=training.measurements[0].dpi)
        else:
            notes.append("A face detector holds only for the camera and the setting that it was trained on.")
        species = Counter(capture.species or "unnamed" for capture in training.captures if not capture.live)
        setting = {name: value for name, value in settings[place].items() if not isinstance(value, np.ndarray)}
        counts = len(live), dict(species)
        summary = Summary(
            reader.name,
            method,
            sensor,
            resolutions.pop(),
            *counts,
            ace,
            training.folds.grouped_by,
            setting,
            learnt.chosen,
            notes,
        )
        return cls(summary, arrays, reader)

    @property
    def method(self) -> Method:
        return find_method(self.summary.trait, self.summary.method)

    @property
    def setting(self) -> dict[str, Any]:
        return {**self.summary.setting, **self.to_model().under("setting/")}

    @property
    def classifier(self) -> Linear:
        return Linear(self.arrays["weights"], self.arrays["bias"])

    def score(self, sample: AnySample) -> Verdict:
        """Judge one sample. One that cannot be read or used is "unusable", with the reason."""
        return self.judge(measure(self.reader, self.method, [self.setting], sample))

    def score_all(self, samples: Iterable[AnySample]) -> list[Verdict]:
        return parallel_map(self.score, samples, "Scoring")

    def judge(self, measurement: Measurement) -> Verdict:
        if fault := measurement.fault or self.sensor_fault(measurement):
            return Verdict(measurement.name, None, "unusable", fault)
        liveness = float(self.classifier.liveness(measurement.features[0][:1])[0])
        if np.isnan(liveness):
            return Verdict(measurement.name, None, "unusable", "the detector gave no number")
        return Verdict(measurement.name, liveness, "live" if liveness >= LIVE_THRESHOLD else "spoof")

    def sensor_fault(self, measurement: Measurement) -> str | None:
        if measurement.signature is None:
            return None
        if Sensor(self.arrays["sensor/centre"], self.arrays["sensor/whitening"]).distance(measurement.signature) <= 1:
            return None
        return f"from another sensor than the detector was trained for ({self.summary.sensor})"

    def evaluate(self, data: Data) -> Evaluation:
        """The errors on other captures, at the threshold of 0.5."""
        captures = read_captures(data, self.summary.trait)
        verdicts, digests = zip(
            *parallel_map(self._score_and_digest, [capture.sample for capture in captures], "Scoring"), strict=True
        )
        notes = [
            f"{count:,} unusable: {reason}"
            for reason, count in Counter(own.reason for own in verdicts if own.reason).most_common(5)
        ]
        if seen := int(np.isin(tokens(digests), self.arrays["pictures"]).sum()):
            notes.append(f"{seen:,} of these samples are duplicates of training samples, which flatters the result.")
        if shared := int(
            np.isin(tokens(sorted({capture.person for capture in captures} - {""})), self.arrays["people"]).sum()
        ):
            notes.append(f"{shared:,} of these people, going by their ids, are shared with the training data.")
        liveness = np.array([np.nan if own.liveness is None else own.liveness for own in verdicts])
        return measure_liveness(liveness_trials(captures, liveness), LIVE_THRESHOLD).noting(*notes)

    def save(self, path: PathLike) -> None:
        write_file(path, self.to_model().to_bytes())

    @classmethod
    def load(
        cls,
        path: PathLike,
        *,
        dpi: float | None = None,
        face_engine: str | None = None,
        face_models: PathLike | None = None,
    ) -> "Detector":
        model = Model.load(path, KIND)
        trait, dpi = model.metadata["trait"], dpi or model.metadata["dpi"]
        return cls.from_model(model, open_trait(trait, dpi=dpi, face_engine=face_engine, face_models=face_models))

    def to_model(self) -> Model:
        return Model(KIND, vars(self.summary), self.arrays)

    @classmethod
    def from_model(cls, model: Model, reader: Trait) -> "Detector":
        summary = Summary(**model.metadata)
        find_method(summary.trait, summary.method)
        return cls(summary, model.arrays, reader)

    def _score_and_digest(self, sample: AnySample) -> tuple[Verdict, bytes]:
        measurement = measure(self.reader, self.method, [self.setting], sample)
        return self.judge(measurement), measurement.digest


def liveness_trials(captures: Sequence[Capture], liveness: Floats) -> Trials:
    truth = np.array([Truth.GENUINE if capture.live else Truth.SPOOF for capture in captures])
    species, people = np.array([(capture.species, capture.person or capture.finger) for capture in captures], object).T
    return Trials(liveness, truth, species, people if people.any() else None)
