"""The main job, start to finish, on generated prints."""

import itertools
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from livefuse.datasets.captures import read_captures
from livefuse.datasets.generated import SPECIES, GeneratedFinger, write_captures
from livefuse.io.files import PathLike, naming
from livefuse.io.images import write_image
from livefuse.liveness.detector import Detector
from livefuse.parallel import parallel_map
from livefuse.report.decisions import decision_text
from livefuse.ridges.cells import DPI
from livefuse.site.decision import Decision
from livefuse.site.site import Site
from livefuse.studies.partial_spoofing import partial_spoofing
from livefuse.studies.partial_spoofing_report import study_report
from livefuse.studies.populations import from_captures

SOURCES = ("right-index", "right-middle", "right-ring")
PEOPLE = ("ada", "bo", "stranger")  # the last is never enrolled
GENERATED = (
    "These prints are generated. They show how livefuse works, and say nothing about its accuracy on real fingers."
)
# Whose finger, and which touch of it, each attempt presents for each source, always claiming to be ada.
ATTEMPTS = {
    "genuine": [("ada", "live")] * 3,
    "impostor": [("stranger", "live")] * 3,
    "partly spoofed": [("ada", "latex"), ("ada", "gelatine"), ("stranger", "live")],
    "wholly spoofed": [("ada", "latex")] * 3,
}


@dataclass(frozen=True)
class Demo:
    folder: Path
    decisions: dict[str, Decision]


def run_demo(folder: PathLike, tell: Callable[[str], None] = print) -> Demo:
    """Leaves its files in `folder`, or in a new subfolder if that is not empty. `tell` hears of each step."""
    root = _empty_folder(Path(folder))

    def step(title: str, *command: object) -> None:
        tell(f"\n{title}\n$ livefuse {shlex.join(map(str, command))}")

    def samples(touches: list[tuple[str, str]]) -> dict[str, Path]:
        return {
            source: root / "prints" / f"{person}_{source}_{touch}.png"
            for source, (person, touch) in zip(SOURCES, touches, strict=True)
        }

    tell(f"{GENERATED}\nThe files go to {root}, so you can repeat each command by hand.")
    captures, model, place = write_captures(root / "captures"), root / "detector.safetensors", root / "site"
    parallel_map(lambda numbered: _write_finger(root, *numbered), enumerate(itertools.product(PEOPLE, SOURCES), 1000))

    step("Train a detector on the sensor's live and spoofed captures.", "liveness", "train", captures, "-o", model)
    detector = Detector.train(captures, sensor="generated")
    detector.save(model)
    step("Make a site.", "init", place, "--finger-detector", model)
    decisions = {}
    with Site.create(place, finger_detector=detector) as site:
        for person in PEOPLE[:-1]:
            enrolled = samples([(person, "enrolled")] * 3)
            step(f"Enrol three fingers of {person}.", "enroll", place, person, *_arguments(enrolled))
            site.enroll(person, enrolled)
        for name, touches in ATTEMPTS.items():
            step(f"Attempt: {name}.", "verify", place, "ada", *_arguments(samples(touches)))
            decisions[name] = site.verify("ada", samples(touches))
            tell(decision_text(decisions[name]))

    report, rules = root / "report.html", ("llr", "sum", "median", "sum-lr")
    options = "--finger-count", 3, "--rule", ",".join(rules), "--attempts", 1000, "--report", report
    step("Compare fusion rules against 0 to 3 spoofs.", "study", "partial-spoofing", "--fingers", captures, *options)
    population = from_captures([read_captures(captures)], detector.reader, "auto")
    study = partial_spoofing(dict.fromkeys(SOURCES, population), rules=rules, attempts=1000)
    study.notes.insert(0, GENERATED)
    study_report(study).save(report)
    tell(f"Open {report} in a browser.")
    return Demo(root, decisions)


def _empty_folder(folder: Path) -> Path:
    with naming(folder, "used"):
        if folder.exists() and any(folder.iterdir()):
            folder = next(own for number in itertools.count(2) if not (own := folder / f"run-{number}").exists())
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def _write_finger(root: Path, seed: int, owner: tuple[str, str]) -> None:
    finger = GeneratedFinger(seed)
    touches = {"live": finger.impression(1)}
    if owner[0] != PEOPLE[-1]:
        touches |= {"enrolled": finger.impression(0)} | {species: finger.impression(2, species) for species in SPECIES}
    for touch, pixels in touches.items():
        write_image(root / "prints" / f"{'_'.join(owner)}_{touch}.png", pixels, dpi=DPI)


def _arguments(samples: dict[str, Path]) -> list[str]:
    return [f"{source}={path}" for source, path in samples.items()]
