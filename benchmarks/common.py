"""What the benchmarks share: where the data is, and how to time two things side by side."""

import os
import sys
import time
from pathlib import Path

import numpy as np

from livefuse.errors import UnusableSampleError
from livefuse.finger import extract
from livefuse.io.images import find_images
from livefuse.parallel import parallel_map


def data(variable="LIVEFUSE_DATA"):
    if variable not in os.environ:
        sys.exit(f"Set {variable}; docs/results.md says to what.")
    return Path(os.environ[variable])


def research(name):
    return data("LIVEFUSE_RESEARCH_DATA") / name


def one_thread():
    import cv2
    from threadpoolctl import threadpool_limits

    os.environ["LIVEFUSE_THREADS"] = "1"
    cv2.setNumThreads(1)
    threadpool_limits(1)


def side_by_side(*functions, rounds=7):
    """The best time of each function in seconds, taking turns so that all meet the same conditions."""
    times = np.empty((rounds + 1, len(functions)))
    for turn in range(rounds + 1):
        for index, function in enumerate(functions):
            start = time.perf_counter()
            function()
            times[turn, index] = time.perf_counter() - start
    return times[1:].min(0)


def fingerprint_sets():
    return {folder.name: find_images(folder) for folder in sorted((data() / "fingerprints").iterdir())}


def templates(paths, dpi=500):
    """A template for each path, or None where the picture is unusable."""

    def attempt(path):
        try:
            return extract(path, dpi=dpi)
        except UnusableSampleError:
            return None

    return parallel_map(attempt, paths)


def same_finger(paths):
    """For each pair of paths, whether their names differ only in the impression's number."""
    fingers = np.array([str(path).rsplit("_", 1)[0] for path in paths])
    first, second = np.triu_indices(len(paths), 1)
    return fingers[first] == fingers[second]
