"""Reading and writing a site's rows. Templates are sealed on their way in and unsealed on their way out."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from livefuse.site import schema
from livefuse.site.database import Database
from livefuse.site.vault import HEAD_BYTES, Vault

_DIGEST_BYTES = 32
_BATCH = 500

_STATE = sa.select(schema.state)
_TEMPLATES = sa.select(schema.templates).order_by(*schema.templates.primary_key)
_ONE_PERSON = _TEMPLATES.where(schema.templates.c.person == sa.bindparam("person"))


class State(NamedTuple):
    id: str
    settings: str
    key_id: str
    settings_version: int
    people_version: int
    face_pairs: int = 0
    face_scores: float = 0.0


class Impression(NamedTuple):
    """A template, and the digests of the pictures that it was made from, to recognise a replay by."""

    template: bytes
    digests: Sequence[bytes]


class Seal(NamedTuple):
    """Names one stored impression without opening it. The head holds a nonce, so a replacement has another."""

    person: str
    source: str
    head: bytes


@dataclass(frozen=True)
class Person:
    name: str
    sources: Mapping[str, int]  # the number of impressions of each
    enrolled: datetime


@dataclass(frozen=True)
class Event:
    id: int
    time: datetime
    actor: str
    action: str
    person: str | None
    outcome: str
    reason: str


@dataclass(frozen=True)
class Store:
    """One connection's view of a site."""

    connection: Connection
    vault: Vault
    state: State

    def change(self, **values: object) -> None:
        self.connection.execute(schema.state.update().values(**values))

    def model(self, name: str) -> bytes | None:
        query: sa.Select[bytes] = sa.select(schema.models.c.content).where(schema.models.c.name == name)
        return self.connection.scalar(query)

    def put_model(self, name: str, content: bytes | None) -> None:
        self.connection.execute(schema.models.delete().where(schema.models.c.name == name))
        if content is not None:
            self.connection.execute(schema.models.insert().values(name=name, content=content))

    def drop_models(self, prefix: str) -> None:
        self.connection.execute(schema.models.delete().where(schema.models.c.name.startswith(prefix)))

    def impressions(self, person: str) -> dict[str, list[Impression]]:
        found: dict[str, list[Impression]] = {}
        for seal, impression in self._unsealed(self.connection.execute(_ONE_PERSON, {"person": person})):
            found.setdefault(seal.source, []).append(impression)
        return found

    def seals(self) -> list[Seal]:
        templates = schema.templates
        head = sa.func.substr(templates.c.sealed, 1, HEAD_BYTES)
        return [Seal(*row) for row in self.connection.execute(sa.select(templates.c.person, templates.c.source, head))]

    def impressions_under(self, seals: Collection[Seal]) -> dict[Seal, Impression]:
        templates, wanted = schema.templates, set(seals)
        people, sources = {seal.person for seal in seals}, {seal.source for seal in seals}
        rows = self.connection.execute(
            _TEMPLATES.where(templates.c.person.in_(people), templates.c.source.in_(sources))
        )
        return {seal: own for seal, own in self._unsealed(rows) if seal in wanted}

    def other_faces(self, person: str, limit: int) -> list[Impression]:
        templates = schema.templates
        query = _TEMPLATES.where(templates.c.source == "face", templates.c.number == 0, templates.c.person != person)
        return [own for _, own in self._unsealed(self.connection.execute(query.limit(limit)))]

    def put_impressions(self, person: str, sources: Mapping[str, Sequence[Impression]]) -> None:
        """Replace what the person has for these sources."""
        people, templates = schema.people, schema.templates
        if not self.connection.scalar(sa.select(people.c.name).where(people.c.name == person)):
            self.connection.execute(people.insert().values(name=person, enrolled=time.time()))
        self.connection.execute(templates.delete().where(templates.c.person == person, templates.c.source.in_(sources)))
        rows = [
            {"person": person, "source": source, "number": number, "sealed": self._sealed(person, source, own)}
            for source, impressions in sources.items()
            for number, own in enumerate(impressions)
        ]
        self.connection.execute(templates.insert(), rows)
        self.change(people_version=self.state.people_version + 1)

    def remove(self, person: str) -> bool:
        for table in (schema.lockouts, schema.answers):
            self.connection.execute(table.delete().where(table.c.person == person))
        self.change(people_version=self.state.people_version + 1)
        return bool(self.connection.execute(schema.people.delete().where(schema.people.c.name == person)).rowcount)

    def reseal(self, key_id: str) -> None:
        """Encrypt every template again, with another key."""
        templates = schema.templates
        keys = sa.tuple_(*templates.primary_key)
        update = templates.update().where(keys == sa.tuple_(*map(sa.bindparam, ("p", "s", "n"))))
        rows = self.connection.execute(_TEMPLATES.limit(_BATCH)).all()
        while rows:
            changes = []
            for person, source, number, sealed in rows:
                context = self.state.id, person, source
                fresh = self.vault.seal(key_id, self.vault.unseal(sealed, context), context)
                changes.append({"p": person, "s": source, "n": number, "sealed": fresh})
            self.connection.execute(update, changes)
            rows = self.connection.execute(_TEMPLATES.where(keys > tuple(rows[-1][:3])).limit(_BATCH)).all()
        self.change(key_id=key_id)

    def people(self, after: str = "", limit: int | None = None) -> list[Person]:
        people, templates = schema.people, schema.templates
        page = sa.select(people).where(people.c.name > after).order_by(people.c.name).limit(limit).subquery()
        columns = page.c.name, page.c.enrolled, templates.c.source
        query = sa.select(*columns, sa.func.count()).join(templates, templates.c.person == page.c.name)
        rows = self.connection.execute(query.group_by(*columns).order_by(*columns))
        return [
            Person(name, {row[2]: row[3] for row in own}, datetime.fromtimestamp(enrolled, UTC))
            for (name, enrolled), own in groupby(rows, lambda row: row[:2])
        ]

    def count_people(self) -> int:
        return self.connection.scalar(sa.select(sa.func.count()).select_from(schema.people)) or 0

    def mixes(self) -> set[tuple[int, int]]:
        """The numbers of fingers and of faces that people have."""
        templates = schema.templates
        faces = sa.func.count().filter(templates.c.source == "face")
        query = sa.select(sa.func.count() - faces, faces).where(templates.c.number == 0).group_by(templates.c.person)
        return {(fingers, faces) for fingers, faces in self.connection.execute(query.distinct())}

    def events(self, person: str | None, before: int | None, limit: int) -> list[Event]:
        audit = schema.audit
        query = sa.select(audit).order_by(audit.c.id.desc()).limit(limit)
        query = query if person is None else query.where(audit.c.person == person)
        rows = self.connection.execute(query if before is None else query.where(audit.c.id < before))
        return [Event(number, datetime.fromtimestamp(moment, UTC), *rest) for number, moment, *rest in rows]

    def _sealed(self, person: str, source: str, impression: Impression) -> bytes:
        content = len(impression.digests).to_bytes(2) + b"".join(impression.digests) + impression.template
        return self.vault.seal(self.state.key_id, content, (self.state.id, person, source))

    def _unsealed(self, rows: Iterable[sa.Row[str, str, int, bytes]]) -> Iterator[tuple[Seal, Impression]]:
        for person, source, _, sealed in rows:
            content = self.vault.unseal(sealed, (self.state.id, person, source))
            end = 2 + _DIGEST_BYTES * int.from_bytes(content[:2])
            digests = [content[start : start + _DIGEST_BYTES] for start in range(2, end, _DIGEST_BYTES)]
            yield Seal(person, source, sealed[:HEAD_BYTES]), Impression(content[end:], digests)


@dataclass(frozen=True)
class Storage:
    database: Database
    vault: Vault

    @contextmanager
    def reading(self) -> Iterator[Store]:
        with self.database.reading() as connection:
            yield Store(connection, self.vault, State(*connection.execute(_STATE).one()))

    @contextmanager
    def changing(self) -> Iterator[Store]:
        """A transaction that excludes every other change to settings, keys or people."""
        with self.database.writing() as connection:
            yield Store(connection, self.vault, State(*connection.execute(_STATE.with_for_update()).one()))


def record(connection: Connection, actor: str, action: str, person: str | None, outcome: str, reason: str = "") -> None:
    """Add a line to the audit log, as part of the caller's transaction."""
    line = {
        "time": time.time(),
        "actor": actor,
        "action": action,
        "person": person,
        "outcome": outcome,
        "reason": reason,
    }
    connection.execute(schema.audit.insert(), line)
