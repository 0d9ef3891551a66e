"""Every fingerprint liveness method on both real sets; and the default's sensor check, crops and training time."""

import functools
import resource
import sys
import time

import numpy as np
from common import fingerprint_sets, research

from livefuse import Capture, Detector, read_image
from livefuse.datasets.captures import read_captures
from livefuse.finger import examine_fingerprint
from livefuse.liveness.methods import FINGER_METHODS
from livefuse.liveness.skin import Skin
from livefuse.studies.feature_cache import FeatureCache
from livefuse.studies.liveness import compare_methods, find_sensors, plan_runs
from livefuse.traits import Fingers

BIOMETRIKA, HISCAN = research("livdet2011-biometrika"), research("livdet2015-hiscan")


class ExaminedOnce(Fingers):
    """Every method starts from the same examination of a print, so keep it."""

    examine = functools.cache(Fingers.examine)


def methods(*names):
    print("| Method | Biometrika | swapped | mean | Hi-Scan | ms, Biometrika | ms, Hi-Scan |\n|---" + "|--:" * 6 + "|")
    plans = [
        (plan_runs(find_sensors([root]), "both"), ExaminedOnce(dpi))
        for root, dpi in ((BIOMETRIKA, 569), (HISCAN, 1000))
    ]
    for name in names or FINGER_METHODS:
        given, swapped, hiscan = (
            own
            for runs, trait in plans
            for own in compare_methods(runs, FeatureCache(), trait, [name])[0][name].values()
        )
        first, second, third = (100 * own.evaluation["ace"].value for own in (given, swapped, hiscan))
        errors = " | ".join(f"{error:.2f}" for error in (first, second, (first + second) / 2, third))
        print(f"| {name} | {errors} | {given.milliseconds:.1f} | {hiscan.milliseconds:.1f} |", flush=True)


def middle(pixels, height, width):
    """Cropped, or padded with the edge, to a size."""
    padded = np.pad(
        pixels,
        [(max(0, want - have + 1) // 2,) * 2 for want, have in zip((height, width), pixels.shape, strict=True)],
        "edge",
    )
    top, left = (padded.shape[0] - height) // 2, (padded.shape[1] - width) // 2
    return padded[top : top + height, left : left + width]


def sensors():
    hiscan = read_captures(HISCAN)
    splits = {
        569: (read_captures(BIOMETRIKA / "training"), read_captures(BIOMETRIKA / "testing")),
        1000: tuple([own for own in hiscan if (own.person in ("008", "010")) == test] for test in (False, True)),
    }
    for dpi, (train, test) in splits.items():
        detector, shape = Detector.train(train, dpi=dpi), read_image(train[0].sample).pixels.shape
        others = [path for paths in fingerprint_sets().values() for path in paths[:80:2]] + [
            own.sample for own in splits[1569 - dpi][1][::8]
        ]
        foreign = detector.score_all(middle(read_image(path).pixels, *shape) for path in others)
        own = detector.score_all(capture.sample for capture in test)
        print(
            f"{dpi} dpi: {np.mean([v.liveness is None for v in foreign]):.1%} of other sensors' prints are unusable;",
            end=" ",
        )
        print(f"{np.mean(['another sensor' in v.reason for v in own]):.1%} of its own are taken for another's")

        skins = {
            live: [Skin.of(examine_fingerprint(c.sample, dpi)) for c in test if c.live == live]
            for live in (True, False)
        }
        size = np.quantile([skin.pixels.shape for skin in skins[False]], 0.25, axis=0).astype(int)
        crops = detector.score_all(middle(skin.pixels, *np.minimum(size, skin.pixels.shape)) for skin in skins[True])
        whole = [verdict for verdict, capture in zip(own, test, strict=True) if capture.live]
        shares = (
            np.mean([v.verdict == kind for v in verdicts])
            for verdicts in (whole, crops)
            for kind in ("spoof", "unusable")
        )
        print(
            "  live prints: {:.1%} spoof and {:.1%} unusable; cut to a small spoof's size, {:.1%} and {:.1%}".format(
                *shares
            )
        )


def training(count="2000"):
    captures = read_captures(BIOMETRIKA / "training") + read_captures(BIOMETRIKA / "testing")
    many = (captures * 25)[: int(count)]
    start = time.perf_counter()
    Detector.train([Capture(own.sample, own.live, finger=own.finger) for own in many], dpi=569)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"Training on {len(many):,} prints: {time.perf_counter() - start:.0f} s, {peak:.1f} GB")


for part, *arguments in (
    [sys.argv[1:]] if sys.argv[1:] else [["training"], ["training", "20000"], ["sensors"], ["methods"]]
):
    globals()[part](*arguments)
