"""Tightening face scores at a site whose people look more alike than the shipped scale expects."""

from livefuse.site.store import State, Store
from livefuse.site.threats import STRANGER
from livefuse.traits import Template, Trait

_COMPARED = 200
_HIGHEST = 25.0  # so that one person enrolled under two names does not lock everyone out
_PRIOR_PAIRS = 20


def note_face(store: Store, faces: Trait, person: str, template: Template) -> None:
    """Compare a new face with other people's, and add those impostor scores to the site's tally."""
    others = [faces.load_template(own.template, "face") for own in store.other_faces(person, _COMPARED)]
    if others:
        scores = faces.gallery(others).scores(template).clip(max=_HIGHEST)
        store.change(
            face_pairs=store.state.face_pairs + len(others), face_scores=store.state.face_scores + float(scores.sum())
        )


def face_discount(state: State) -> float:
    """What to multiply face scores by, so that this site's strangers average no more than the scale says. At most 1."""
    mean = (state.face_scores + _PRIOR_PAIRS * STRANGER) / (state.face_pairs + _PRIOR_PAIRS)
    return float(min(1, STRANGER / mean))
