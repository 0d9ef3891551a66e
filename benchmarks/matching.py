"""The matcher on each set, over all its pairs. An unusable print counts as a failure."""

import sys

import numpy as np
from common import fingerprint_sets, research, same_finger

from livefuse.io.images import find_images
from livefuse.matching import match_all
from livefuse.metrics import accepted, eer, rejected
from livefuse.metrics.thresholds import lowest_threshold
from livefuse.traits import MATCHERS

matcher = MATCHERS[sys.argv[1] if sys.argv[1:] else "livefuse"]
sets = {name: (paths, 500) for name, paths in fingerprint_sets().items()}
sets["livdet2011-biometrika, live"] = (
    [path for path in find_images(research("livdet2011-biometrika")) if "Live" in path.parts],
    569,
)
sets["livdet2015-hiscan, live"] = find_images(research("livdet2015-hiscan") / "Live"), 1000

print("| Set | Unusable | EER % | FNMR % at FMR 0.1 % | FMR % at 10, 20, 30, 40 |\n|---|--:|--:|--:|---|")
errors = []
for name, (paths, dpi) in sets.items():
    scores, failures = match_all(paths, matcher(dpi))
    same = same_finger(paths)
    genuine, impostor = scores[same], scores[~same]
    errors.append(
        100
        * np.array([eer(genuine=genuine, attack=impostor), rejected(genuine, lowest_threshold(0.001, impostor)).value])
    )
    rates = ", ".join(f"{100 * accepted(impostor, score).value:.2g}" for score in (10, 20, 30, 40))
    print(f"| {name} | {len(failures)} | {errors[-1][0]:.2f} | {errors[-1][1]:.2f} | {rates} |", flush=True)
print("| Mean of the first seven | | {:.2f} | {:.2f} | |".format(*np.mean(errors[:7], 0)))
