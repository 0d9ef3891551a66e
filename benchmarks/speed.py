"""Each feature beside its peer, on one thread, at the usual size and at ten times it, with peak memory."""

import itertools
import math
import os
import shutil
import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
import peers
import polars as pl
import skimage.data
from common import data, fingerprint_sets, one_thread, side_by_side

from livefuse import Attempts, Capture, Detector, Fusion, descriptors, read_image
from livefuse.finger import Gallery, extract
from livefuse.metrics import eer

LIVEFUSE = [Path(sys.executable).with_name("livefuse")]
BASELINE = """
import cv2, numba, sqlalchemy
@numba.njit(cache=True)
def kernel(x): return x + 1
kernel(1)
"""
MATCH_WITH_NBIS = """
import itertools, pathlib, sys, nbis
settings = dict(min_quality=0.0, get_center=False, check_fingerprint=False, compute_nfiq2=False, ppi=None)
extractor = nbis.new_nbis_extractor(nbis.NbisExtractorSettings(**settings))
templates = [extractor.extract_minutiae(path.read_bytes()) for path in pathlib.Path(sys.argv[1]).iterdir()]
print([first.compare(second) for first, second in itertools.combinations(templates, 2)])
"""
EER_WITH_BOB = """
import sys, bob.measure.load
print(bob.measure.eer(*bob.measure.load.split(sys.argv[1])))
"""
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def report(feature, size, ours, peer_name="", peer=None, rounds=5, memory=None):
    own, *other = side_by_side(ours, *filter(None, [peer]), rounds=rounds)
    if memory is None:
        tracemalloc.start()
        ours()
        memory = [tracemalloc.get_traced_memory()[1]]
        tracemalloc.stop()
    beside = f"{peer_name} | {1000 * other[0]:,.1f} | {other[0] / own:.2f}" if other else "| |"
    print(f"| {feature} | {size} | {1000 * own:,.1f} | {max(memory) / 2**20:,.0f} | {beside} |", flush=True)


def command(*arguments, peaks=None):
    """Run a process. Its peak memory is read from a launcher's count, since a child inherits its parent's."""
    if peaks is not None:
        peaks.append(1024 * int(subprocess.check_output([sys.executable, "-c", LAUNCHER, *arguments])))
    return partial(subprocess.run, arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)


def report_command(feature, size, arguments, peer_name="", peer=None, rounds=3):
    peaks = []
    report(
        f"`livefuse {feature}`",
        size,
        command(*LIVEFUSE, *feature.split(), *arguments, peaks=peaks),
        peer_name,
        peer,
        rounds,
        peaks,
    )


def time_descriptors(_):
    usual = read_image(fingerprint_sets()["fvc2004-db1"][0]).pixels
    named = {
        "bsif": "OpenCV",
        "lbp": "scikit-image",
        "glcm": "scikit-image",
        "lpq": "OpenCV",
        "wld": "OpenCV",
        "gabor": "OpenCV",
    }
    for name, descriptor in descriptors.DESCRIPTORS.items():
        for image in (usual, np.tile(usual, (5, 2)))[: 2 if name in named else 1]:
            peer = named.get(name, "BSIF in OpenCV"), partial(getattr(peers, name if name in named else "bsif"), image)
            report(name, "x".join(map(str, image.shape[::-1])), partial(descriptor, image), *peer)
    for frames in (75, 750):
        volume = np.random.default_rng(0).integers(256, size=(frames, 64, 64), dtype=np.uint8)
        report(
            "lbp_top",
            f"{frames} frames",
            partial(descriptors.lbp_top, volume, [1]),
            "scikit-image",
            partial(peers.lbp_top, volume),
            2,
        )


def time_matching(_):
    nbis = peers.nbis_extractor()
    for name, paths in fingerprint_sets().items():
        files = [path.read_bytes() for path in paths[:80]]
        ours, theirs = list(map(extract, files)), list(map(nbis, files))
        report(
            "extract",
            f"80 of {name}",
            lambda files=files: list(map(extract, files)),
            "nbis-py",
            lambda files=files: list(map(nbis, files)),
            1,
        )
        pairs = list(itertools.combinations(theirs, 2))
        report(
            "all pairs",
            f"3,160 of {name}",
            lambda ours=ours: Gallery(ours).all_pairs(),
            "nbis-py",
            lambda pairs=pairs: [a.compare(b) for a, b in pairs],
            1,
        )
    for count in (800, 8000):
        report("search", f"{count:,} templates", partial(Gallery(ours * (count // 80)).scores, ours[0]), rounds=1)


def made_up(count):
    random = np.random.default_rng(0)
    truth = np.where(random.random((count, 1)) < 0.2, 0, 1 + (random.random((count, 5)) < random.random((count, 1))))
    return Attempts.of(
        match=random.normal(np.choose(truth, [5, 0, 4])), liveness=random.normal(3.0 * (truth < 2)), truth=truth
    )


def time_scores(folder):
    for rule, count in itertools.product(("llr", "1-median"), (100_000, 1_000_000)):
        attempts = made_up(count)
        report(
            f"fuse, {rule}",
            f"{count:,} x 5",
            partial(Fusion.train(attempts[:5000], rule).score, attempts),
            "`np.median`",
            partial(np.median, attempts.match, 1),
            2,
        )
    for count in (1_000_000, 10_000_000):
        genuine, impostor = np.random.default_rng(0).normal([[3], [0]], size=(2, count // 2))
        report(
            "eer",
            f"{count:,}",
            partial(eer, genuine=genuine, attack=impostor),
            "bob.measure",
            partial(peers.eer, genuine, impostor),
            2,
        )
    for count in (100_000, 1_000_000):
        labels = np.arange(count) % 2 * 2 - 1
        scores = np.column_stack([labels, np.random.default_rng(0).normal(1.5 * labels)])
        np.savetxt(table := folder / "scores.txt", scores, ["%d", "%.6f"])
        peer = command(sys.executable, "-c", EER_WITH_BOB, table)
        report_command("metrics", f"{count:,} scores", [table], "bob.measure's EER alone", peer, 2)
    for count in (20_000, 200_000):
        attempts, (row, column) = made_up(count), np.indices((count, 5)).reshape(2, -1)
        truth = pl.Series(["genuine", "impostor", "spoof"]).gather(attempts.truth.ravel())
        columns = {
            "attempt": row,
            "source": column,
            "match": attempts.match.ravel(),
            "liveness": attempts.liveness.ravel(),
            "truth": truth,
        }
        pl.DataFrame(columns).write_csv(table := folder / "scores.csv")
        report_command("fusion train", f"{5 * count:,} rows", [table, "-o", folder / "rule"], rounds=1)
        report_command("fusion apply", f"{5 * count:,} rows", [folder / "rule", table, "--format", "csv"], rounds=1)


def time_commands(folder):
    paths = fingerprint_sets()["fvc2004-db1"]
    detector = Detector.train(
        [Capture(path, number % 16 < 8) for number, path in enumerate(paths)]
    )  # labels matter not
    detector.save(folder / "detector")
    pictures = [read_image(path).pixels for path in paths]
    report("default detector", "80 of 640x480", lambda: list(map(detector.score, pictures)), rounds=2)
    report_command("--help", "", [], "`import numpy`", command(sys.executable, "-c", "import numpy"), 7)
    subprocess.run([*LIVEFUSE, "demo", "--out", folder / "demo"], stdout=subprocess.DEVNULL, check=True)
    (folder / "baseline.py").write_text(BASELINE)
    samples = [f"{path.name.split('_')[1]}={path}" for path in (folder / "demo" / "prints").glob("ada*live.png")]
    report_command(
        "verify",
        "3 fingers",
        [folder / "demo" / "site", "ada", *samples],
        "bare imports",
        command(sys.executable, folder / "baseline.py"),
        5,
    )
    for count in (80, 800):
        report_command("liveness score", f"{count} prints", [folder / "detector", *paths * (count // 80)], rounds=1)
    for count in (26, 80):
        (chosen := folder / f"{count} prints").mkdir()
        for path in paths[:count]:
            shutil.copy(path, chosen)
        peer = command(sys.executable, "-c", MATCH_WITH_NBIS, chosen)
        report_command("match", f"{math.comb(count, 2):,} pairs", [chosen, "--format", "csv"], "nbis-py", peer, 1)


def time_video(folder):
    frame, random = cv2.resize(skimage.data.astronaut()[:288, 40:424], (640, 480)), np.random.default_rng(0)
    takes = [
        (frame + random.normal(0, 1 + number % 2 * 4, frame.shape)).clip(0, 255).astype(np.uint8)
        for number in range(12)
    ]
    detector = Detector.train(
        [Capture(take, not number % 2) for number, take in enumerate(takes)],
        trait="face",
        face_models=data() / "models",
    )
    yunet = cv2.FaceDetectorYN.create(str(next((data() / "models").glob("*yunet*"))), "", (640, 480))
    for seconds in (10, 100):
        with av.open(clip := folder / "clip.mp4", "w") as container:
            stream = container.add_stream("mpeg4", 25, width=640, height=480, bit_rate=1_000_000)
            for number in range(25 * seconds):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(frame, number % 9, 1), "rgb24")))
            container.mux(stream.encode())

        def budget(clip=clip):
            with av.open(clip) as container:
                return sum(1 for _ in container.decode(video=0)), [yunet.detect(frame) for _ in range(25)]

        assert detector.score(clip).liveness is not None
        report(
            "face liveness", f"{seconds} s of 640x480", partial(detector.score, clip), "decoding + 25 YuNet", budget, 2
        )


if __name__ == "__main__":
    one_thread()
    os.environ["POLARS_MAX_THREADS"] = "1"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each timed process would compile its libraries afresh
    print("| Feature | Size | ms | Peak MB | Peer | Peer's ms | Peer / ours |\n|---|---|--:|--:|---|--:|--:|")
    for part in sys.argv[1:] or ["descriptors", "matching", "scores", "commands", "video"]:
        with tempfile.TemporaryDirectory() as scratch:
            globals()[f"time_{part}"](Path(scratch))
