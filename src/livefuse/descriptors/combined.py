"""The features of Wild et al.'s bagging detector."""

import cv2
import numpy as np

from livefuse.arrays import Floats, Pixels
from livefuse.descriptors.codes import check_picture
from livefuse.descriptors.cooccurrence import glcm
from livefuse.descriptors.gabor_blocks import gabor
from livefuse.descriptors.spectrum import fourier_rings
from livefuse.ridges.contrast import standard_scale

WIDTH, HEIGHT = 248, 256
_BLOCKS = np.s_[18:238, 24:224]  # 11 by 10 blocks of 20 pixels, which is what the paper's counts imply
_ELONGATED = 0.15  # below this, a shape is too round for its axis to mean anything


def gabor_glcm_fourier(image: Pixels, dpi: float = 500) -> Floats:
    """880 Gabor, 1,100 co-occurrence and 180 Fourier features of the aligned print (Wild et al. 2016, section 3.2)."""
    region = aligned_region(standard_scale(check_picture(image, 8), dpi))
    return np.concatenate([gabor(region[_BLOCKS]), glcm(region[_BLOCKS]), fourier_rings(region)])


def aligned_region(image: Pixels) -> Pixels:
    """248x256 pixels about the centre of what Otsu's threshold finds dark, with its long axis upright."""
    dark = cv2.threshold(image, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    moments = cv2.moments(dark if dark.any() else np.ones_like(dark), binaryImage=True)
    x, y = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    axis = complex(moments["mu02"] - moments["mu20"], 2 * moments["mu11"])
    lean = np.angle(axis, deg=True) / 2 if abs(axis) > _ELONGATED * (moments["mu02"] + moments["mu20"]) else 0
    motion = cv2.getRotationMatrix2D((x, y), -float(lean), 1)
    motion[:, 2] += WIDTH / 2 - x, HEIGHT / 2 - y
    # The nearest pixel, since interpolation would smooth away the texture that is to be judged.
    return np.asarray(
        cv2.warpAffine(image, motion, (WIDTH, HEIGHT), flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    )
