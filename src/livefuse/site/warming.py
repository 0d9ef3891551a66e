"""Compiling and loading beforehand all that a site's first attempt would wait for."""

import cv2
import numpy as np

from livefuse.datasets.generated import GeneratedFinger
from livefuse.face.engines import Found
from livefuse.face.faces import Faces
from livefuse.face.track import Sighting, Track
from livefuse.finger import Gallery, examine_fingerprint
from livefuse.fusion.attempts import Attempts
from livefuse.liveness.measurement import measure_specimen
from livefuse.site.site import Site
from livefuse.traits import Specimen


def warm_up(site: Site) -> None:
    configuration, pixels = site.configuration(), GeneratedFinger(0).impression(0)
    fingerprint = examine_fingerprint(cv2.imencode(".png", pixels)[1].tobytes())
    Gallery([fingerprint.template]).scores(fingerprint.template)
    specimens: dict[str, Specimen] = {"finger": fingerprint}
    if "face" in configuration.models or configuration.settings.face_engine:
        faces, rgb = configuration.trait("face"), np.dstack([pixels] * 3)
        assert isinstance(faces, Faces)
        place = Found(144 + 176j, 120, np.array([[120, 150], [168, 150], [144, 176], [125, 205], [163, 205]], float))
        specimens["face"] = track = Track("warm-up", [rgb] * 8, [Sighting(0, place, rgb, place, b"")])
        faces.engine.find(rgb)
        faces.gallery([template := faces.template(track)]).scores(template)
    for trait in configuration.models:
        if detector := configuration.detector(trait):
            measure_specimen(detector.method, [detector.setting], specimens[trait])
    for policy in site.policies().values():
        ones = np.ones((1, len(policy.rule.sources)))
        policy.score(Attempts.of(match=ones, liveness=ones, sources=policy.rule.sources))
