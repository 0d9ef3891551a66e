"""Every liveness method, by the name that `--method` takes: what it looks at, and how it learns."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from livefuse import descriptors
from livefuse.arrays import Floats
from livefuse.errors import InputError, check_choice
from livefuse.finger.capture import Fingerprint
from livefuse.liveness import face_texture, skin
from livefuse.liveness.classifiers import bagging, linear_svm, selecting_svm
from livefuse.liveness.linear import Classifier
from livefuse.liveness.ridge import block_ridge
from livefuse.ridges.outline import block_crop

DEFAULT_METHOD = "auto"
_NAMED_OPTIONS = ("mapping", "wavelet")  # the others take numbers
Setting = Mapping[str, Any]


@dataclass(frozen=True)
class Method:
    """`describe` turns a specimen and a setting into (views, features). Cross-validation picks one of `settings`."""

    summary: str
    describe: Callable[..., Floats]
    classifier: Classifier = linear_svm
    settings: Sequence[Setting] = ({},)
    options: Sequence[str] = ()

    def candidates(self, fixed: Setting) -> list[Setting]:
        """The settings to choose from, when the user has fixed some of the options."""
        for option, value in fixed.items():
            if option not in self.options:
                raise InputError(f"this method has no option {option!r}; it has {', '.join(self.options) or 'none'}")
            if isinstance(value, str) != (option in _NAMED_OPTIONS):
                raise InputError(f"{value!r} is no value for the option {option}")
        merged = [{**setting, **fixed} for setting in self.settings]
        return [setting for place, setting in enumerate(merged) if setting not in merged[:place]]


def _classic(
    summary: str,
    descriptor: Callable[..., Floats],
    *settings: Setting,
    classifier: Classifier = linear_svm,
    crop: bool = True,
) -> Method:
    """A descriptor of the rectangle around the print, as in Ghiani et al. 2017, section 4."""
    parameters = list(inspect.signature(descriptor).parameters)[1:]
    describe = partial(_describe_print, descriptor, crop, "dpi" in parameters)
    return Method(summary, describe, classifier, settings or ({},), [name for name in parameters if name != "dpi"])


def _describe_print(
    descriptor: Callable[..., Floats], crop: bool, needs_dpi: bool, fingerprint: Fingerprint, **setting: Any
) -> Floats:
    pixels = block_crop(fingerprint.image.pixels) if crop else fingerprint.image.pixels
    return descriptor(pixels, **setting, **({"dpi": fingerprint.dpi} if needs_dpi else {}))[None]


def _each(option: str, *values: Any, **fixed: Any) -> list[Setting]:
    return [{option: value, **fixed} for value in values]


FINGER_METHODS = {
    "auto": Method(
        "Rotation-invariant texture inside the outline, at two scales", skin.features, partial(block_ridge, skin.BLOCKS)
    ),
    "bsif": _classic("Binarised statistical image features", descriptors.bsif),
    "lbp": _classic("Local binary patterns", descriptors.lbp, *_each("radius", 1, 2, 3)),
    "lbp-uniform": _classic("Uniform LBP", descriptors.lbp, *_each("radius", 1, 2, 3, mapping="uniform")),
    "lbp-invariant": _classic(
        "Rotation-invariant LBP", descriptors.lbp, *_each("radius", 1, 2, 3, mapping="invariant")
    ),
    "mslbp1": _classic("Multi-scale LBP, by radius", descriptors.lbp_radii),
    "mslbp2": _classic("Multi-scale LBP, by filtering", descriptors.lbp_filtered),
    "lpq": _classic("Local phase quantisation, decorrelated", descriptors.lpq, *_each("size", 3, 5, 7)),
    "lpq-invariant": _classic("Rotation-invariant LPQ", descriptors.lpq_invariant, *_each("size", 5, 7, 9)),
    "wld": _classic("Weber local descriptor", descriptors.wld),
    "lcpd": _classic("Local contrast-phase descriptor", descriptors.lcpd, *_each("size", 5, 7, 9)),
    "quality": _classic("Quality-related features", descriptors.quality, classifier=selecting_svm),
    "pmbf": _classic("Perspiration and morphology", descriptors.perspiration_morphology, classifier=selecting_svm),
    "pores": _classic("The number and spacing of pores", descriptors.pores),
    "power-spectrum": _classic("Power in frequency bands", descriptors.power_spectrum),
    "wavelet-energy": _classic(
        "Wavelet energy", descriptors.wavelet_energy, *_each("wavelet", *descriptors.wavelets.WAVELETS)
    ),
    "ridge-wavelet": _classic("Wavelets along the ridges", descriptors.ridge_wavelet),
    "valley-wavelet": _classic("Wavelets along the valleys", descriptors.valley_wavelet),
    "curvelet-energy": _classic("Curvelet energy", descriptors.curvelet_energy),
    "curvelet-glcm": _classic("Curvelet co-occurrence", descriptors.curvelet_cooccurrence),
    "bagging": _classic("Wild et al.'s 300 voters", descriptors.gabor_glcm_fourier, classifier=bagging, crop=False),
}
FACE_METHODS = {
    "auto": Method(
        "Colour texture of the face", face_texture.colour_features, partial(block_ridge, face_texture.BLOCKS)
    ),
    "lbp-top": Method(
        "LBP on three orthogonal planes; needs video", face_texture.motion_features, options=["time_radii"]
    ),
}
METHODS = {"finger": FINGER_METHODS, "face": FACE_METHODS}


def find_method(trait: str, name: str) -> Method:
    methods = METHODS[check_choice("trait", trait, METHODS)]
    return methods[check_choice(f"method for a {trait}", name, methods)]
