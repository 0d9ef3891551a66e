"""Everyone's templates, kept ready to compare. They stand on shelves, so that a change repacks only a few."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from livefuse.errors import SiteError
from livefuse.parallel import parallel_map
from livefuse.site.configuration import Configuration
from livefuse.site.names import trait_of
from livefuse.site.store import Seal, Storage, Store
from livefuse.traits import Gallery, Template, Trait

MAX_PEOPLE = 10_000
SHELF_SIZE = 512  # templates: smaller shelves repack sooner, but each prepares the probe anew


@dataclass(frozen=True, eq=False)
class Shelf:
    seals: Sequence[Seal]
    gallery: Gallery


Shelves = Mapping[str, Sequence[Shelf]]  # for each source


class Index:
    """Threads may share it. When the site has changed, one of them catches up while the others wait."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._shelves: Shelves = {}
        self._settings_version: int | None = None
        self._people_version: int | None = None

    def current(self, storage: Storage, configure: Callable[[Store], Configuration]) -> tuple[Configuration, Shelves]:
        with self._lock, storage.reading() as store:
            configuration = configure(store)
            if configuration.version != self._settings_version:
                self._shelves, self._settings_version, self._people_version = {}, configuration.version, None
            if store.state.people_version != self._people_version:
                self._shelves = _restock(self._shelves, store, configuration)
                self._people_version = store.state.people_version
            return configuration, self._shelves

    def drop(self, person: str) -> None:
        """Let go of a person's templates now, and not at the next search."""
        with self._lock:
            self._people_version = None
            self._shelves = {
                source: [shelf for shelf in shelves if all(seal.person != person for seal in shelf.seals)]
                for source, shelves in self._shelves.items()
            }


def scores(shelves: Sequence[Shelf], probe: Template) -> Iterator[tuple[str, float]]:
    """For each template, whose it is and how well the probe matches it."""
    for shelf, own in zip(shelves, parallel_map(lambda shelf: shelf.gallery.scores(probe), shelves), strict=True):
        yield from zip((seal.person for seal in shelf.seals), own.tolist(), strict=True)


def _restock(old: Shelves, store: Store, configuration: Configuration) -> Shelves:
    if (people := store.count_people()) > MAX_PEOPLE:
        raise SiteError(f"identify searches up to {MAX_PEOPLE:,} people, and this site has {people:,}; use verify")
    stored: dict[str, set[Seal]] = defaultdict(set)
    for seal in store.seals():
        stored[seal.source].add(seal)
    new = {}
    for source, seals in stored.items():
        kept = [shelf for shelf in old.get(source, ()) if seals.issuperset(shelf.seals)]
        if sum(len(shelf.seals) for shelf in kept) < len(seals):  # top up the last shelf before starting another
            kept = [shelf for shelf in kept if len(shelf.seals) == SHELF_SIZE]
        loose, trait = sorted(seals.difference(*(shelf.seals for shelf in kept))), configuration.trait(trait_of(source))
        starts = range(0, len(loose), SHELF_SIZE)
        new[source] = kept + [_shelve(store, trait, loose[start : start + SHELF_SIZE]) for start in starts]
    return new


def _shelve(store: Store, trait: Trait, seals: Sequence[Seal]) -> Shelf:
    found = store.impressions_under(seals)  # fewer, if another process has just removed some
    templates = [trait.load_template(own.template, seal.source) for seal, own in found.items()]
    return Shelf(list(found), trait.gallery(templates))
