"""Faces: recognition on ORL, and liveness on Replay-Attack by clip, with the threshold taken from its devel split."""

import sys

import numpy as np
from common import data, research

from livefuse import Detector
from livefuse.finger import threshold_at
from livefuse.io.images import find_images
from livefuse.matching import match_all
from livefuse.metrics import accepted, eer, measure_liveness
from livefuse.metrics.measures import balanced_threshold
from livefuse.traits import open_trait


def recognition():
    paths = find_images(data() / "faces" / "orl")
    scores, failures = match_all(paths, open_trait("face", face_engine="dlib"))
    people = np.array([path.parent.name for path in paths])
    same = np.equal(*(people[side] for side in np.triu_indices(len(paths), 1)))
    genuine, impostor = (accepted(scores[side], threshold_at()).value for side in (same, ~same))
    print(
        f"ORL, dlib: EER {eer(genuine=scores[same], attack=scores[~same]):.2%} with {len(failures)} faces not found;",
        end=" ",
    )
    print(f"the default threshold accepts {genuine:.1%} of genuine pairs and {impostor:.3%} of others")


def liveness(method):
    root = research("replay-attack")
    detector = Detector.train(root / "train", trait="face", method=method)
    development, test = (detector.evaluate(root / split) for split in ("devel", "test"))
    chosen = measure_liveness(test.trials, balanced_threshold(development.trials))
    print(
        f"Replay-Attack, {method}: devel EER {development['eer'].value:.2%}, test HTER {chosen['ace'].value:.2%}",
        end=" ",
    )
    print(f"({test['ace'].value:.2%} at 0.5), {np.isnan(test.trials.score).sum()} clips unusable")


for part in sys.argv[1:] or ["recognition", "auto", "lbp-top"]:
    recognition() if part == "recognition" else liveness(part)
