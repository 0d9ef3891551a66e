"""A kiosk: a webcam through OpenCV, and a fingerprint reader's raw buffer, into one decision.

usage: python kiosk.py SITE PERSON BUFFER WIDTH HEIGHT [CAMERA]
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from livefuse import Site, read_image

FRAMES = 15


def capture_face(camera):
    """Half a second of frames. OpenCV gives them in BGR order."""
    video = cv2.VideoCapture(camera)
    try:
        grabbed = [video.read() for _ in range(FRAMES)]
    finally:
        video.release()
    return [read_image(frame, bgr=True) for ok, frame in grabbed if ok]


def capture_finger(buffer, width, height):
    """Readers' SDKs hand over one byte for each pixel, row by row."""
    return np.frombuffer(buffer, np.uint8).reshape(height, width)


def main(location, person, buffer, width, height, camera="0"):
    samples = {
        "face": capture_face(int(camera) if camera.isdecimal() else camera),
        "right-index": capture_finger(Path(buffer).read_bytes(), int(width), int(height)),
    }
    with Site(location) as site:
        decision = site.verify(person, samples)
    print(decision.outcome, decision.explanation)
    return 0 if decision.accepted else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
