"""Fingers and faces behind one interface, for the code that treats them alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, TypeAlias

from livefuse import finger
from livefuse.arrays import Floats
from livefuse.errors import UnusableSampleError, check_choice
from livefuse.finger.nbis import NbisGallery, nbis_template
from livefuse.finger.scale import typical_genuine_scores
from livefuse.io.files import PathLike
from livefuse.io.images import Sample, check_dpi

TRAITS = ("finger", "face")
AnySample: TypeAlias = Sample | Sequence[Sample]


class Specimen(Protocol):
    """A sample in which the trait has been looked for. `fault` says why it is unusable, if it is."""

    @property
    def name(self) -> str: ...
    @property
    def fault(self) -> str | None: ...
    @property
    def digests(self) -> list[bytes]: ...
    @property
    def quality(self) -> float: ...


class Template(Protocol):
    def to_bytes(self) -> bytes: ...


class Gallery(Protocol):
    """Scores are about -10 log10 of the false match rate, for every trait."""

    def scores(self, probe: Any) -> Floats: ...
    def all_pairs(self) -> Floats: ...


class Trait(Protocol):
    name: ClassVar[str]

    def examine(self, sample: Any) -> Specimen: ...
    def template(self, specimen: Any) -> Template: ...
    def extract(self, sample: Any) -> Template: ...
    def load_template(self, content: bytes, name: str) -> Template: ...
    def gallery(self, templates: Sequence[Any]) -> Gallery: ...
    def typical_genuine_scores(self) -> Floats: ...


@dataclass(frozen=True)
class Fingers:
    dpi: float | None = None
    name: ClassVar[str] = "finger"

    def examine(self, sample: Sample) -> finger.Fingerprint:
        return finger.examine_fingerprint(sample, self.dpi)

    def template(self, specimen: finger.Fingerprint) -> finger.Template:
        return specimen.template

    def extract(self, sample: Sample) -> finger.Template:
        return finger.extract(sample, dpi=self.dpi)

    def load_template(self, content: bytes, name: str) -> finger.Template:
        return finger.Template.from_bytes(content, name)

    def gallery(self, templates: Sequence[finger.Template]) -> finger.Gallery:
        return finger.Gallery(templates)

    def typical_genuine_scores(self) -> Floats:
        return typical_genuine_scores()


@dataclass(frozen=True)
class NbisFingers(Fingers):
    """Fingers with NBIS as the matcher. No site takes it, since its scores are on another scale."""

    def template(self, specimen: finger.Fingerprint) -> Any:
        return nbis_template(specimen.image.pixels, specimen.dpi, specimen.name)

    def extract(self, sample: Sample) -> Any:
        return self.template(self.examine(sample))

    def gallery(self, templates: Sequence[Any]) -> Any:
        return NbisGallery(templates)


MATCHERS = {"livefuse": Fingers, "nbis": NbisFingers}


def open_trait(
    name: str, *, dpi: float | None = None, face_engine: str | None = None, face_models: PathLike | None = None
) -> Trait:
    if check_choice("trait", name, TRAITS) == "finger":
        return Fingers(check_dpi(dpi))
    from livefuse.face.faces import Faces

    return Faces.using(face_engine, face_models)


def usable(specimen: Specimen) -> Specimen:
    if specimen.fault:
        raise UnusableSampleError(specimen.name, specimen.fault)
    return specimen
