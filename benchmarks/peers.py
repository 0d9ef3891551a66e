"""The usual open formulations that livefuse is timed against."""

import cv2
import numpy as np
from skimage import feature

from livefuse.descriptors.filter_banks import shipped_bank
from livefuse.descriptors.phase import phase_filters


def _sign_histogram(image, filters):
    grey, codes = image.astype(np.float32), np.zeros(image.shape, np.uint16)
    for own in filters.astype(np.float32):
        codes += codes
        codes += cv2.filter2D(grey, -1, own) > 0
    return np.bincount(codes.ravel(), minlength=1 << len(filters))


def bsif(image):
    return _sign_histogram(image, shipped_bank(5, 12))


def lpq(image):
    return _sign_histogram(image, phase_filters(3, True))


def lbp(image):
    return np.bincount(feature.local_binary_pattern(image, 8, 1).astype(np.uint8).ravel(), minlength=256)


def wld(image):
    grey = image.astype(np.float32)
    excitation = np.arctan((cv2.boxFilter(grey, -1, (3, 3), normalize=False) - 9 * grey) / (grey + 1))
    angle = cv2.phase(cv2.Sobel(grey, -1, 1, 0, ksize=1), cv2.Sobel(grey, -1, 0, 1, ksize=1))
    return cv2.calcHist([angle, excitation], [0, 1], None, [8, 120], [0, 2 * np.pi, -np.pi / 2, np.pi / 2])


def gabor(image):
    grey, features = image.astype(np.float32), []
    for angle in np.arange(4) * np.pi / 4:
        response = cv2.filter2D(grey, -1, cv2.getGaborKernel((21, 21), 4, angle, 10, 1, 0, cv2.CV_32F))
        mean, square = (
            cv2.resize(own, None, fx=0.05, fy=0.05, interpolation=cv2.INTER_AREA) for own in (response, response**2)
        )
        features += [mean, np.sqrt(np.abs(square - mean**2))]
    return features


def glcm(image):
    corners = np.ndindex(image.shape[0] // 20, image.shape[1] // 20)
    blocks = (image[20 * row : 20 * row + 20, 20 * column : 20 * column + 20] // 32 for row, column in corners)
    matrices = (feature.graycomatrix(block, [1], [0], 8, symmetric=True, normed=True) for block in blocks)
    return [[feature.graycoprops(own, name) for name in ("contrast", "ASM", "homogeneity")] for own in matrices]


def lbp_top(volume):
    planes = volume, volume.transpose(1, 0, 2), volume.transpose(2, 0, 1)
    codes = ([feature.local_binary_pattern(own, 8, 1, "nri_uniform") for own in plane] for plane in planes)
    return [np.bincount(np.ravel(own).astype(np.uint8), minlength=59) for own in codes]


def nbis_extractor():
    from livefuse.finger.nbis import _extractor

    return _extractor().extract_minutiae


def eer(genuine, impostor):
    from bob.measure import eer

    return eer(impostor, genuine)
