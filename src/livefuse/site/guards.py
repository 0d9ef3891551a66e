"""Guards against guessing and against replays. They act in the transaction that logs a decision, so they hold however
many requests and processes run at once."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from livefuse.site.decision import Decision
from livefuse.site.names import person_name
from livefuse.site.probes import Probe
from livefuse.site.schema import accepted_samples, lockouts
from livefuse.site.site import Site
from livefuse.site.store import record

FREE_TRIES = 5
FREE_SEARCHES = 20  # rejects in a row that name nobody, after which a key may not identify for a while
FIRST_LOCK, LONGEST_LOCK = 30, 900  # seconds; each further reject doubles the lock
_FORGIVEN_AFTER = 24 * 3600
_NOBODY = ""


@dataclass(frozen=True)
class Guards:
    """The guards for one API key. Pass `on_verify` or `on_identify` as a site's `guard`."""

    site: Site
    api_key: str
    lockout: bool = True
    replays: bool = True

    def on_verify(self, connection: Connection, decision: Decision, probes: Mapping[str, Probe]) -> Decision:
        return self._judge(connection, decision, probes, [decision.person or _NOBODY])

    def on_identify(self, connection: Connection, decision: Decision, probes: Mapping[str, Probe]) -> Decision:
        judged = self._judge(connection, decision, probes, [_NOBODY, *filter(None, [decision.person])])
        return judged if judged.accepted else replace(judged, person=None)

    def _judge(
        self, connection: Connection, decision: Decision, probes: Mapping[str, Probe], people: list[str]
    ) -> Decision:
        now = time.time()
        counts = {person: self._claim(connection, person) for person in people} if self.lockout else {}
        if (wait := max((until for _, until in counts.values()), default=0) - now) > 0:
            return replace(decision, outcome="reject", reason=f"locked for {wait:.0f} s more, after repeated rejects")
        if decision.accepted and self.replays and (seen := self._remember(connection, decision, probes)):
            sources = {
                **decision.sources,
                **{
                    source: replace(decision.sources[source], part="replay")
                    for source in seen
                    if source in decision.sources
                },
            }
            decision = replace(
                decision, outcome="reject", sources=sources, reason=f"{', '.join(seen)}: a replay of an accepted sample"
            )
        for person, (failures, _) in counts.items():
            row = lockouts.c.api_key == self.api_key, lockouts.c.person == person
            if decision.accepted:
                connection.execute(lockouts.delete().where(*row))
            elif decision.outcome == "reject":
                excess = failures + 1 - (FREE_TRIES if person else FREE_SEARCHES)
                lock = 0 if excess < 0 else min(FIRST_LOCK << min(excess, 16), LONGEST_LOCK)
                connection.execute(
                    lockouts.update().where(*row).values(failures=failures + 1, until=now + lock if lock else now - 1)
                )
                connection.execute(
                    lockouts.delete().where(
                        lockouts.c.api_key == self.api_key, lockouts.c.until < now - _FORGIVEN_AFTER
                    )
                )
        return decision

    def _claim(self, connection: Connection, person: str) -> tuple[int, float]:
        """The person's rejects so far and the end of any lock, with the row held until the transaction ends."""
        insert = self.site.storage.database.insert(lockouts).values(
            api_key=self.api_key, person=person, failures=0, until=time.time() - 60
        )
        upsert = insert.on_conflict_do_update(
            index_elements=["api_key", "person"], set_={"failures": lockouts.c.failures}
        )
        failures, until = connection.execute(upsert.returning(lockouts.c.failures, lockouts.c.until)).one()
        return failures, until

    def _remember(self, connection: Connection, decision: Decision, probes: Mapping[str, Probe]) -> list[str]:
        """Note the samples as used, and return the sources of those that already were."""
        owners = {digest: source for source, probe in probes.items() for digest in probe.digests}
        rows = [{"digest": digest, "person": decision.person} for digest in sorted(owners)]
        insert = self.site.storage.database.insert(accepted_samples).values(rows).on_conflict_do_nothing()
        fresh = set(connection.scalars(insert.returning(accepted_samples.c.digest)))
        seen = sorted({source for digest, source in owners.items() if digest not in fresh})
        if seen:
            connection.execute(accepted_samples.delete().where(accepted_samples.c.digest.in_(fresh)))
        return seen


def unlock(site: Site, person: str | None = None) -> int:
    """Clear a person's rejects on every key, or everyone's. Returns how many counts were cleared."""
    person = None if person is None else person_name(person)
    with site.storage.database.writing() as connection:
        cleared = connection.execute(
            lockouts.delete() if person is None else lockouts.delete().where(lockouts.c.person == person)
        ).rowcount
        record(connection, site.actor, "unlock", person, "done")
    return cleared
