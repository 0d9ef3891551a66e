"""The default rule on ASVspoof, and against the best-tuned 1-median filter on four real fingers and a face."""

import numpy as np
from common import data, research

from livefuse import Fusion, read_scores
from livefuse.datasets.captures import read_captures
from livefuse.fusion import RULES
from livefuse.studies.partial_spoofing import partial_spoofing
from livefuse.studies.populations import from_captures, from_table
from livefuse.traits import Fingers

scores = data() / "scores"
development, evaluation = (
    read_scores(scores / "asvspoof2019" / f"{split}.csv").attempts() for split in ("dev", "eval")
)
errors = Fusion.train(development).evaluate(evaluation)["llr"]
print(f"asvspoof2019, trained on dev: EER {errors['eer'].value:.2%} on eval")

prints = from_captures(
    [read_captures(research("livdet2011-biometrika") / split) for split in ("training", "testing")],
    Fingers(569),
    "auto",
)
(faces,) = from_table(
    read_scores(scores / "replay-attack/scores-eval-1", liveness=scores / "replay-attack/scores-eval-2"), "face"
).values()
sources = {f"finger {number}": prints for number in range(4)} | {"face": faces}

print("| Rule | m = 0 | SEER | 85 %: m = 0 | SEER |\n|---" + "|--:" * 4 + "|")
table = {}
for accuracy in (None, 0.85):
    studies = [
        partial_spoofing(sources, rules=list(RULES), attempts=5000, liveness_accuracy=accuracy, seed=seed)
        for seed in (11, 12, 13)
    ]
    for rule in studies[0].outcomes:
        errors = 100 * np.mean(
            [(study.outcomes[rule].eer[0].value, study.outcomes[rule].mean_seer) for study in studies], 0
        )
        table.setdefault(rule, []).extend(f"{error:.2f}" for error in errors)
for rule, cells in sorted(table.items(), key=lambda row: float(row[1][-1])):
    print(f"| {rule} | {' | '.join(cells)} |")
print(*studies[0].notes[:2], sep="\n")
