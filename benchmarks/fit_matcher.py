"""Fit the matcher's constants, and measure each set with weights that were fitted on the others."""

import numpy as np
from common import fingerprint_sets, same_finger, templates
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from livefuse.finger import Gallery
from livefuse.finger.evidence import WEIGHTS
from livefuse.finger.scale import _GENUINE_SHARES, score_from_odds
from livefuse.metrics.curves import eer


def evidence_of(paths):
    usable = {path: template for path, template in zip(paths, templates(paths), strict=True) if template}
    gallery = Gallery(list(usable.values()))
    return np.concatenate([gallery.evidence(index) for index in range(len(gallery))]), same_finger(list(usable))


def fit(sets):
    evidence, same = (np.concatenate(column) for column in zip(*sets, strict=True))
    equal_say = np.concatenate([np.where(own, 280 / own.sum(), 2880 / (~own).sum()) for _, own in sets])
    scaler = StandardScaler().fit(evidence)
    return LogisticRegression().fit(scaler.transform(evidence), same, equal_say).coef_[0] / scaler.scale_


sets = {name: evidence_of(paths) for name, paths in fingerprint_sets().items()}
print("WEIGHTS", dict(zip(WEIGHTS, fit(sets.values()).round(1).tolist(), strict=True)))

held_out = {}
for name, (evidence, same) in sets.items():
    odds = evidence @ fit([other for other_name, other in sets.items() if other_name != name])
    held_out[name] = round(100 * eer(genuine=odds[same], attack=odds[~same]), 2)
print("EER % with the set held out", held_out, f"mean {np.mean(list(held_out.values())):.2f}")

odds = [(evidence @ np.array(list(WEIGHTS.values())), same) for evidence, same in sets.values()]
strangers = np.array([np.quantile(values[~same], [0, 0.5, 0.9, 0.99, 0.999]) for values, same in odds])
print("_ODDS, the mean over the sets plus one standard deviation", (strangers.mean(0) + strangers.std(0)).round(1))
genuine = np.concatenate([np.quantile(values[same], np.linspace(0, 1, 1000)) for values, same in odds])
print("_GENUINE_SCORES", np.quantile(score_from_odds(genuine), _GENUINE_SHARES).round())
