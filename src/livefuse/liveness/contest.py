"""LivDet's two entry contracts: lists of pictures in, whole scores from 0 to 100 out, with 50 as the pass mark."""

import math
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from livefuse.errors import InputError, UnusableSampleError
from livefuse.finger import threshold_at
from livefuse.io.files import PathLike, read_file, write_file
from livefuse.io.tables import decode
from livefuse.liveness.detector import Detector
from livefuse.parallel import parallel_map

CANNOT_PROCESS = -1000


def run_contract(detector: Detector, files: Sequence[PathLike]) -> None:
    """`files` are (images, output), or from 2019 (templates, probes, liveness output, integrated output)."""
    if len(files) not in (2, 4):
        raise InputError("give a list of images and an output; or lists of templates and probes and two outputs")
    *templates, probes = map(_read_list, files[: len(files) // 2])
    if templates and len(templates[0]) != len(probes):
        raise InputError(f"{files[0]} and {files[1]} list different numbers of pictures")
    liveness = [
        CANNOT_PROCESS if own.liveness is None else math.floor(100 * own.liveness) for own in detector.score_all(probes)
    ]
    _write(files[len(files) // 2], liveness)
    if templates:
        matches = parallel_map(lambda pair: _match_score(detector, *pair), zip(templates[0], probes, strict=True))
        _write(files[3], list(map(min, matches, liveness)))


def _match_score(detector: Detector, template: Path, probe: Path) -> int:
    """50 at a false match rate of 0.1 %."""
    try:
        score = detector.reader.gallery([detector.reader.extract(template)]).scores(detector.reader.extract(probe))[0]
    except (InputError, UnusableSampleError):
        return CANNOT_PROCESS
    return int(100 * score / (score + threshold_at()))


def _read_list(path: PathLike) -> list[Path]:
    lines = decode(read_file(path, limit=64 << 20), str(path)).splitlines()
    return [Path(PureWindowsPath(line.strip()).as_posix()) for line in lines if line.strip()]


def _write(path: PathLike, scores: Sequence[int]) -> None:
    write_file(path, "".join(f"{score}\n" for score in scores).encode())
