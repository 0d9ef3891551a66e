"""Ghiani et al.'s comparison: liveness methods by sensors, with protocols for unseen species and other sensors."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from livefuse.arrays import Flags
from livefuse.datasets.captures import Capture, read_parts
from livefuse.errors import InputError, about, check_choice
from livefuse.io.files import PathLike
from livefuse.liveness.detector import LIVE_THRESHOLD, Detector, liveness_trials
from livefuse.liveness.folds import make_folds
from livefuse.liveness.methods import Setting, find_method
from livefuse.liveness.training import FEWEST, TrainingSet
from livefuse.metrics.measures import Evaluation, measure_liveness
from livefuse.parallel import reported
from livefuse.studies.feature_cache import FeatureCache
from livefuse.traits import Trait

Item = TypeVar("Item")

PROTOCOLS = ("given", "both", "people", "species", "sensors")
_SPLIT = re.compile(r"(?:^|[_ -]|(?<=[a-z]))(train|test|devel)(?:ing|_release)?|^(train|test|devel)", re.IGNORECASE)
_MOST_PEOPLE = 12  # to leave out one at a time; more are left out in five folds


@dataclass(frozen=True, eq=False)
class SensorSet:
    name: str
    captures: Sequence[Capture]
    is_test: Flags


class Run(NamedTuple):
    """Train on some captures of one sensor, and score some of the same or another. Runs with one label are pooled."""

    label: str
    trained_on: SensorSet
    train: Flags
    tested_on: SensorSet
    test: Flags


@dataclass(frozen=True, eq=False)
class Result:
    """Every image that can be analysed is scored. `refused` counts those that a detector would call unusable."""

    evaluation: Evaluation
    refused: int
    milliseconds: float


def find_sensors(folders: Sequence[PathLike], trait: str = "finger") -> list[SensorSet]:
    """The sensors below some folders, each with its training and its test split where it has those."""
    grouped: dict[str, list[tuple[Capture, bool]]] = {}
    for folder in folders:
        for part, captures in read_parts(folder, trait).items():
            steps = [Path(folder).resolve().stem, *Path(part).parts]
            splits = {"".join(found).lower() for step in steps[1:] for found in _SPLIT.findall(step)}
            name = " ".join([steps[0], *filter(None, (_SPLIT.sub("", step).strip("_ -") for step in steps[1:]))])
            if "devel" not in splits:
                grouped.setdefault(name, []).extend((capture, "test" in splits) for capture in captures)
    return [
        SensorSet(name, [capture for capture, _ in own], np.array([test for _, test in own]))
        for name, own in grouped.items()
    ]


def plan_runs(sensors: Sequence[SensorSet], protocol: str) -> list[Run]:
    check_choice("protocol", protocol, PROTOCOLS)
    if protocol != "sensors":
        return [run for sensor in sensors for run in _runs(sensor, protocol)]
    if len(sensors) < 2:
        raise InputError("testing on other sensors needs the data of at least two")
    return [
        Run(f"{one.name} to {other.name}", one, ~one.is_test, other, other.is_test | ~other.is_test.any())
        for one in sensors
        for other in sensors
        if other is not one
    ]


def overlaps(
    runs: Sequence[Run], cache: FeatureCache, trait: Trait, method: str, settings: Sequence[Setting]
) -> list[str]:
    """Notes on the pictures and people that a run both trains and tests on."""
    notes = []
    for run in runs:
        sides = [(run.trained_on, run.train), (run.tested_on, run.test)]
        pictures = [
            {own.digest for own in _chosen(cache.measure(sensor.captures, trait, method, settings), rows)}
            for sensor, rows in sides
        ]
        people = [{own.person for own in _chosen(sensor.captures, rows)} for sensor, rows in sides]
        for what, count in (
            ("duplicate pictures", len(set.intersection(*pictures) - {b""})),
            ("people", len(set.intersection(*people) - {""})),
        ):
            notes += [f"{run.label}: training and test share {count:,} {what}."] * bool(count)
    return list(dict.fromkeys(notes))


def try_method(
    runs: Sequence[Run], cache: FeatureCache, trait: Trait, method: str, settings: Sequence[Setting]
) -> dict[str, Result]:
    """A result for each label of `runs`."""
    measured = {
        sensor: cache.measure(sensor.captures, trait, method, settings)
        for run in runs
        for sensor in (run.trained_on, run.tested_on)
    }
    pooled: dict[str, list[tuple[Capture, float, bool, float]]] = {}
    for run in runs:
        with about(run.label):
            training = TrainingSet.of(
                _chosen(run.trained_on.captures, run.train), _chosen(measured[run.trained_on], run.train)
            )
            detector = Detector.learn(training, trait, method, list(settings), run.label)
        place = next(
            place
            for place, own in enumerate(settings)
            if all(own.get(key) == value for key, value in detector.summary.setting.items())
        )
        for capture, own in zip(
            _chosen(run.tested_on.captures, run.test), _chosen(measured[run.tested_on], run.test), strict=True
        ):
            liveness = detector.classifier.liveness(own.features[place][:1])[0] if own.features else np.nan
            pooled.setdefault(run.label, []).append(
                (capture, liveness, bool(own.fault or detector.sensor_fault(own)), own.seconds)
            )
    results = {}
    for label, rows in pooled.items():
        if all(capture.live for capture, *_ in rows):  # a species that only the training split has
            continue
        captures, liveness_scores, refused, seconds = zip(*rows, strict=True)
        evaluation = measure_liveness(liveness_trials(captures, np.array(liveness_scores)), LIVE_THRESHOLD)
        results[label] = Result(evaluation, sum(refused), 1000 * float(np.median(seconds)))
    return results


def compare_methods(
    runs: Sequence[Run], cache: FeatureCache, trait: Trait, methods: Sequence[str]
) -> tuple[dict[str, dict[str, Result]], list[str]]:
    """Results by method and label, and notes. Each method's settings are cross-validated within training."""
    settings = {method: find_method(trait.name, method).candidates({}) for method in methods}
    results = {
        method: try_method(runs, cache, trait, method, settings[method]) for method in reported(methods, "Methods")
    }
    return results, overlaps(runs, cache, trait, methods[-1], settings[methods[-1]])


def _runs(sensor: SensorSet, protocol: str) -> Iterator[Run]:
    test = sensor.is_test
    has_split = test.any() and not test.all()
    if protocol == "species":
        species = np.array([own.species if not own.live else "live" for own in sensor.captures])
        if len(kinds := sorted(set(species) - {"live"})) < 2:
            raise InputError(f"{sensor.name}: testing on an unseen species needs spoofs of at least two")
        for run in _runs(sensor, "given"):
            for kind in kinds:
                train, unseen = run.train & (species != kind), run.test & np.isin(species, [kind, "live"])
                if np.count_nonzero(train & (species != "live")) >= FEWEST:
                    yield Run(f"{sensor.name}, unseen {kind}", sensor, train, sensor, unseen)
    elif has_split and protocol != "people":
        yield Run(sensor.name, sensor, ~test, sensor, test)
        if protocol == "both":
            yield Run(f"{sensor.name}, swapped", sensor, test, sensor, ~test)
    else:
        people = np.array([own.person for own in sensor.captures])
        few = 3 < len(set(people)) <= _MOST_PEOPLE and "" not in people
        groups = (
            people if few else make_folds(sensor.captures, [str(number).encode() for number in range(len(people))]).fold
        )
        for group in np.unique(groups):
            yield Run(sensor.name, sensor, groups != group, sensor, groups == group)


def _chosen(items: Sequence[Item], rows: Flags) -> list[Item]:
    return [items[row] for row in np.flatnonzero(rows).tolist()]
