import csv
import io
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache

import httpx
import numpy as np
import PIL.Image

from livefuse import Attempts
from livefuse.datasets.generated import GeneratedFinger

SOURCES = ("right-index", "right-middle", "right-ring")
BLANK = np.full((300, 300), 240, np.uint8)
_finger = cache(GeneratedFinger)


@cache
def touch(finger, number=0, species=None):
    return _finger(finger).impression(number, species)


def fingers(first, number, species=None, count=3):
    """A person's fingers are `first` and the next ones."""
    return {source: touch(first + place, number, species) for place, source in enumerate(SOURCES[:count])}


def stripes(period, degrees=0, side=192):
    y, x = np.mgrid[:side, :side]
    along = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    return np.rint(128 + 100 * np.cos(2 * np.pi * along / period)).astype(np.uint8)


def encoded(pixels, kind="PNG", **options):
    file = io.BytesIO()
    (pixels if isinstance(pixels, PIL.Image.Image) else PIL.Image.fromarray(pixels)).save(file, kind, **options)
    return file.getvalue()


def saved(folder, samples, tag=""):
    """As arguments for the command line."""
    for source, pixels in samples.items():
        (folder / f"{source}{tag}.png").write_bytes(encoded(pixels))
    return [f"{source}={folder / f'{source}{tag}.png'}" for source in samples]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def made_up_attempts(seed, count=400, sources=3):
    """Genuine attempts, then attacks with each number of spoofs, from overlapping normal distributions."""
    random = np.random.default_rng(seed)
    kinds = [[0] * sources] + [[2] * spoofs + [1] * (sources - spoofs) for spoofs in range(sources + 1)]
    truth = random.permuted(np.repeat(kinds, count, 0), axis=1)
    match, liveness = random.normal(np.choose(truth, [5, 0, 4.5])), random.normal(np.choose(truth, [3, 3, 0]))
    return Attempts.of(match=match, liveness=liveness, truth=truth, sources=["a", "b", "c", "d", "e"][:sources])


def as_table(attempts):
    lines = ["attempt,source,match,liveness,truth"]
    for row, column in np.ndindex(attempts.match.shape):
        truth = ("genuine", "impostor", "spoof")[attempts.truth[row, column]]
        scores = f"{attempts.match[row, column]:.4f},{attempts.liveness[row, column]:.4f}"
        lines.append(f"{row:04},{attempts.sources[column]},{scores},{truth}")
    return "\n".join(lines) + "\n"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(*arguments, scheme="http", verify=True, **process_options):
    """Runs a livefuse command that serves, and gives its process and its address once it is ready."""
    port = free_port()
    url = f"{scheme}://127.0.0.1:{port}"
    with subprocess.Popen(
        [sys.executable, "-m", "livefuse", *map(str, arguments), "--port", str(port)], **process_options
    ) as process:
        try:
            for _ in range(1800):
                assert process.poll() is None, "the server stopped"
                try:
                    if httpx.get(f"{url}/health/ready", verify=verify, trust_env=False).is_success:
                        break
                except httpx.TransportError:
                    time.sleep(0.1)
            yield process, url
        finally:
            process.terminate()
