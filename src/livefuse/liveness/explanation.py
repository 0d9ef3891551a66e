"""Where on a print the evidence lies."""

from dataclasses import replace

import cv2
import numpy as np

from livefuse.arrays import Floats
from livefuse.finger.capture import Fingerprint
from livefuse.io.images import Image
from livefuse.liveness import skin
from livefuse.liveness.detector import Detector
from livefuse.ridges.cells import CELL, DPI, smooth

_WINDOW = 128  # pixels at 500 dpi


def evidence_map(detector: Detector, fingerprint: Fingerprint) -> Floats:
    """For each pixel, how far its neighbourhood speaks for "live" (positive) or "spoof". NaN outside the finger."""
    own, evidence = skin.Skin.of(fingerprint), np.full(fingerprint.image.pixels.shape, np.nan, np.float32)
    local = (
        _by_codes(detector, fingerprint, own)
        if detector.summary.method == "auto"
        else _by_windows(detector, fingerprint, own)
    )
    (x, y), inside, sigma = own.corner, (own.part > 0).astype(np.float32), 2.5 * CELL * own.scale
    averaged = smooth(local * inside, sigma) / (smooth(inside, sigma) + 1e-6)
    evidence[y : y + inside.shape[0], x : x + inside.shape[1]] = np.where(inside > 0, averaged, np.nan)
    return evidence


def _by_codes(detector: Detector, fingerprint: Fingerprint, own: skin.Skin) -> Floats:
    """Each code's term in the log-odds is shared among its pixels, so that their mean is the log-odds itself."""
    shares = skin.features(fingerprint)[0].astype(np.float32)
    worths = np.split(detector.classifier.weights[0] / np.maximum(shares, 1e-3), np.cumsum(skin.BLOCKS)[:-1])
    planes = (
        cv2.resize(worth[codes].astype(np.float32), own.pixels.shape[::-1])
        for worth, codes in zip(worths, own.codes(), strict=True)
    )
    return np.asarray(sum(planes) + detector.classifier.bias[0], np.float32)


def _by_windows(detector: Detector, fingerprint: Fingerprint, own: skin.Skin) -> Floats:
    """Any other method judges overlapping windows, each as if it were a print."""
    side = round(_WINDOW * fingerprint.dpi / DPI)
    total, count = np.zeros((2, *own.pixels.shape), np.float32)
    tops, lefts = (
        np.linspace(0, max(length - side, 0), 4 * length // side + 1, dtype=int) for length in own.pixels.shape
    )
    for window in (np.s_[top : top + side, left : left + side] for top in tops for left in lefts):
        part = replace(fingerprint, image=Image(np.ascontiguousarray(own.pixels[window]), fingerprint.name))
        total[window] += detector.classifier.margins(detector.method.describe(part, **detector.setting)[:1]).mean()
        count[window] += 1
    return np.asarray(total / count)
