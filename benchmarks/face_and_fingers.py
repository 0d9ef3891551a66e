"""Wild et al.'s own setting from pictures: four fingers and a face, through the study and through a site.

Faces are the first frames of Replay-Attack's clips, matched by dlib.
"""

import tempfile
from collections import defaultdict
from dataclasses import replace

import numpy as np
from common import research

from livefuse import Detector, Site
from livefuse.datasets.captures import read_captures
from livefuse.errors import RefusedSampleError
from livefuse.studies.partial_spoofing import partial_spoofing
from livefuse.studies.populations import from_captures
from livefuse.traits import Fingers, open_trait

ATTEMPTS = 30
PRINTS = research("livdet2011-biometrika")


def stills(split):
    """Every live clip's first frame, and that of every fifth attack."""
    clips = read_captures(research("replay-attack") / split, "face")
    return [
        replace(own, sample=min(own.sample.iterdir()))
        for number, own in enumerate(clips)
        if own.live or number % 5 == 0
    ]


def victims(captures):
    """The live samples and the spoofs of everyone who has both."""
    samples = defaultdict(lambda: ([], []))
    for capture in captures:
        samples[capture.identity][not capture.live].append(capture.sample)
    return [own for own in samples.values() if all(own)]


faces, prints = stills("test"), read_captures(PRINTS / "training")
sources = dict.fromkeys("abcd", from_captures([prints, read_captures(PRINTS / "testing")], Fingers(569), "auto"))
sources["face"] = from_captures([faces], open_trait("face", face_engine="dlib"), "auto")
for rule, outcome in partial_spoofing(sources, rules=["llr", "1-median", "sum"], tuned=False).outcomes.items():
    print(f"Study, {rule}: (S)EER % for m = 0 to 5:", *(f"{100 * figure.value:.2f}" for figure in outcome.eer))

detectors = {
    "finger_detector": Detector.train(PRINTS / "testing", dpi=569),
    "face_detector": Detector.train(stills("train"), trait="face", face_engine="dlib"),
}
random, spoofed_fingers, spoofed_faces = np.random.default_rng(0), victims(prints), victims(faces)
with tempfile.TemporaryDirectory() as folder, Site.create(folder, **detectors, face_engine="dlib") as site:
    people = {}
    for number in range(40):
        chosen = [spoofed_fingers[place] for place in random.permutation(len(spoofed_fingers))[:4]]
        person = dict(zip(sources, [*chosen, spoofed_faces[len(people)]], strict=True))
        try:
            site.enroll(str(number), {source: live[0] for source, (live, _) in person.items()}, attended=True)
        except RefusedSampleError:
            continue
        people[str(number)] = person
        if len(people) == 10:
            break
    for spoofs in (None, *range(6)):
        accepts = 0
        for name in random.choice(list(people), ATTEMPTS):
            samples, faked = {}, random.permutation(list(sources))[: spoofs or 0]
            for source, (live, fakes) in people[name].items():
                others = [
                    own.sample for own in (faces if source == "face" else prints) if own.live and own.sample not in live
                ]
                others = [path for path in others if all(path not in own for own, _ in people[name].values())]
                samples[source] = random.choice(live[1:] if spoofs is None else fakes if source in faked else others)
            accepts += site.verify(name, samples).accepted
        print(f"Site, {'owners' if spoofs is None else f'm = {spoofs}'}: {accepts} of {ATTEMPTS} accepted")
