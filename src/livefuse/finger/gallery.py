"""Templates packed for comparing many at a time."""

import hashlib
import math
from collections.abc import Sequence

import numpy as np

from livefuse.arrays import Floats, Integers
from livefuse.finger.comparison import Pack, compare_all
from livefuse.finger.cylinders import WORDS, describe
from livefuse.finger.evidence import SUPPORT, WEIGHTS
from livefuse.finger.layout import POINT, RIDGES, field_shape, lay_out
from livefuse.finger.minutiae import MAX_MINUTIAE
from livefuse.finger.scale import score_from_odds
from livefuse.finger.template import Template
from livefuse.parallel import parallel_map

_WEIGHTS = np.array(list(WEIGHTS.values()))
_BATCH = 256  # comparisons that a thread takes at a time


class Gallery:
    """Templates, prepared once. Scores are the same whichever side a template is on, and on any number of threads."""

    def __init__(self, templates: Sequence[Template]) -> None:
        self._pack = _pack(templates)

    def __len__(self) -> int:
        return len(self._pack[3])

    def scores(self, probe: Template) -> Floats:
        """The probe's score against each template."""
        one = _pack([probe])
        starts = range(0, len(self), _BATCH)
        batches = parallel_map(lambda start: self._compare(one, 0, start, start + _BATCH)[0], starts)
        return _score(np.concatenate([np.empty((0, len(WEIGHTS))), *batches]))

    def all_pairs(self) -> Floats:
        """The score of every pair, in the order of `itertools.combinations` and `numpy.triu_indices(n, 1)`."""
        rows = parallel_map(self._later_scores, range(len(self)), "Matching" if len(self) > 20 else None)
        return np.concatenate([np.empty(0), *rows])

    def evidence(self, index: int) -> Floats:
        """For one template against each later one, the evidence that `WEIGHTS` names."""
        return self._compare(self._pack, index, index + 1, len(self))[0]

    def _later_scores(self, index: int) -> Floats:
        return _score(self.evidence(index))

    def _compare(self, one: Pack, index: int, start: int, stop: int) -> tuple[Floats, Integers]:
        evidence, pairing = np.zeros((min(stop, len(self)) - start, len(WEIGHTS))), np.full(MAX_MINUTIAE, -1)
        compare_all(one, index, self._pack, start, _WEIGHTS, evidence, pairing)
        return evidence, pairing


def paired_minutiae(first: Template, second: Template) -> Integers:
    """The minutiae that coincide in the best alignment, as rows of an index into each template."""
    gallery = Gallery([first, second])
    pairing = gallery._compare(gallery._pack, 0, 1, 2)[1]
    pairs = np.column_stack([np.arange(len(pairing)), pairing])[pairing >= 0]
    first_key, second_key = gallery._pack[3][:, -1]
    return pairs[:, ::-1] if first_key > second_key else pairs


def _score(evidence: Floats) -> Floats:
    return np.where(evidence[:, SUPPORT] > 0, score_from_odds((evidence * _WEIGHTS).sum(1)), 0)


def _pack(templates: Sequence[Template]) -> Pack:
    points = np.empty(sum(len(template.minutiae.position) for template in templates), POINT)
    fields = np.empty(sum(math.prod(field_shape(template)) for template in templates), RIDGES)
    cylinders, bounds = np.zeros((len(points), WORDS), np.uint64), np.empty((len(templates), 6), np.int64)
    begin = corner = 0
    for index, (own_points, field) in enumerate(map(lay_out, templates)):  # one at a time, to hold only one copy
        end = begin + len(own_points)
        points[begin:end], fields[corner : corner + field.size] = own_points, field.ravel()
        describe(own_points, field, cylinders[begin:end])
        # The hash only breaks ties, since another processor's rounding changes it.
        key = bytes([len(own_points)]) + hashlib.blake2b(own_points.tobytes(), digest_size=6).digest()
        bounds[index] = begin, end, corner, *field.shape, int.from_bytes(key)
        begin, corner = end, corner + field.size
    return points, cylinders, fields, bounds
