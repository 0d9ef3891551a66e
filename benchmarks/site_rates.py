"""A site on real fingers: how often owners, strangers and latex copies get in, with every setting at its default."""

import argparse
import itertools
import tempfile

import numpy as np
from common import research

from livefuse.datasets.captures import read_captures
from livefuse.fusion.attempts import Attempts
from livefuse.liveness.detector import Detector
from livefuse.site.enrolment import LEAST_QUALITY
from livefuse.site.policy import Mix
from livefuse.site.probes import examine_all
from livefuse.site.site import Site

ATTEMPTS = 20_000


def scores(site, probes, reference):
    """(match, liveness) of each probe against a reference. Unusable samples have neither, and so are never accepted."""
    gallery = site.configuration().trait("finger").gallery([reference.template])
    return np.array(
        [(np.nan, np.nan) if own.fault else (gallery.scores(own.template)[0], own.liveness) for own in probes]
    )


def measure(detector, test, rule):
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder, Site.create(folder, finger_detector=detector, rule=rule) as site:
        captures = read_captures(test)
        probes = [examine_all(site.configuration(), {"finger": capture.sample})["finger"] for capture in captures]

        def of(finger, live):
            return [own for own, c in zip(probes, captures, strict=True) if c.finger == finger and c.live == live]

        fingers = sorted({c.finger for c in captures if c.live}, key=int)
        victims = [finger for finger in fingers if of(finger, False)]
        strangers = [own for finger in fingers if finger not in victims for own in of(finger, True)]
        pools = {}  # for each victim's finger and each of its impressions as the enrolled one
        for finger in victims:
            live = of(finger, True)
            pools[finger] = [
                [
                    scores(site, probes, own)
                    for probes in ([other for other in live if other is not own], strangers, of(finger, False))
                ]
                for own in live
                if not own.fault and own.quality >= LEAST_QUALITY
            ]
        victims = [finger for finger in victims if pools[finger]]
        for count in (1, 2, 3):
            with site.storage.changing() as store:
                (policy,) = site.configuration().prepare(store, Mix(count, 0))
            people = list(itertools.combinations(victims, count))
            rates = []
            for spoofs in (None, *range(count + 1)):
                rows = np.empty((ATTEMPTS, count, 2))
                for attempt in rows:
                    kinds = [0] * count if spoofs is None else random.permutation([2] * spoofs + [1] * (count - spoofs))
                    for place, (finger, kind) in enumerate(
                        zip(people[random.integers(len(people))], kinds, strict=True)
                    ):
                        pool = pools[finger][random.integers(len(pools[finger]))][kind]
                        attempt[place] = pool[random.integers(len(pool))]
                fused = policy.score(
                    Attempts.of(match=rows[..., 0], liveness=rows[..., 1], sources=policy.rule.sources)
                )
                rates.append(
                    f"{'owners' if spoofs is None else f'm={spoofs}'} {100 * np.mean(fused >= policy.threshold):.2f} %"
                )
            print(
                f"  {count} enrolled ({len(victims)} victims' fingers, expected FRR {policy.frr:.1%}):",
                ", ".join(rates),
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", nargs="+", default=["auto"])
    parser.add_argument("--rule", nargs="+", default=["llr"])
    options = parser.parse_args()
    root = research("livdet2011-biometrika")
    for method, (train, test) in itertools.product(options.method, itertools.permutations(["training", "testing"])):
        trained = Detector.train(root / train, method=method, dpi=569)
        for name in options.rule:
            print(f"{method} trained on {train}, {name}, people from {test}")
            measure(trained, root / test, name)
