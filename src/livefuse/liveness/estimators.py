"""Descriptors and classifiers as steps of a scikit-learn `Pipeline`."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin

from livefuse.arrays import Array, Floats
from livefuse.descriptors import DESCRIPTORS
from livefuse.errors import InputError, check_choice
from livefuse.io.images import Sample, read_image
from livefuse.liveness.classifiers import bagging, linear_svm, selecting_svm
from livefuse.liveness.folds import spread
from livefuse.parallel import parallel_map

CLASSIFIERS = {"svm": linear_svm, "selecting-svm": selecting_svm, "bagging": bagging}


class Descriptor(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Samples in, a row of features for each out."""

    def __init__(self, name: str = "bsif", options: Mapping[str, Any] | None = None) -> None:
        self.name = name
        self.options = options

    def fit(self, samples: Iterable[Sample], y: object = None) -> Self:
        self.function_ = DESCRIPTORS[check_choice("descriptor", self.name, DESCRIPTORS)]
        return self

    def transform(self, samples: Iterable[Sample]) -> Floats:
        return np.array(
            parallel_map(lambda sample: self.function_(read_image(sample).pixels, **self.options or {}), samples)
        )


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Two classes, of which the greater is taken as live. `groups` keeps people together when it calibrates."""

    def __init__(self, kind: str = "svm") -> None:
        self.kind = kind

    def fit(self, features: Floats, y: Array, groups: Array | None = None) -> Self:
        self.classes_, live = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise InputError(f"a liveness classifier needs two classes, not {len(self.classes_)}")
        numbers = np.arange(len(live)) if groups is None else np.unique(groups, return_inverse=True)[1]
        learn = CLASSIFIERS[check_choice("classifier", self.kind, CLASSIFIERS)]
        self.model_ = learn(np.asarray(features)[:, None], live == 1, spread(numbers, live == 1)).model
        return self

    def predict_proba(self, features: Floats) -> Floats:
        liveness = self.model_.liveness(np.asarray(features))
        return np.column_stack([1 - liveness, liveness])

    def predict(self, features: Floats) -> Array:
        return np.asarray(self.classes_[(self.predict_proba(features)[:, 1] >= 0.5).astype(int)])
