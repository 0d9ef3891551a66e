"""The keys by which clients of the service prove who they are. Only their hashes are stored."""

import hashlib
import re
import secrets
import time
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from livefuse.errors import InputError, SiteError, check_choice
from livefuse.site.schema import api_keys
from livefuse.site.site import Site
from livefuse.site.store import record

ROLES = ("verify", "admin", "monitor")

_FIND = sa.select(api_keys.c.name, api_keys.c.role, api_keys.c.created)
_BY_DIGEST = _FIND.where(api_keys.c.digest == sa.bindparam("digest"))


@dataclass(frozen=True)
class ApiKey:
    name: str
    role: str
    created: datetime


def create_key(site: Site, name: str, role: str = "verify") -> str:
    """Returns the secret, which cannot be shown again."""
    if not re.fullmatch(r"[\w.-]{1,100}", name):
        raise InputError(f"a key's name is up to 100 letters, digits, dots and dashes, not {name[:40]!r}")
    secret = "lf_" + secrets.token_urlsafe(32)
    row = {"name": name, "role": check_choice("role", role, ROLES), "digest": _digest(secret), "created": time.time()}
    with site.storage.database.writing() as connection:
        if not site.storage.database.insert_new(connection, api_keys, row):
            raise SiteError(f"there is a key named {name} already")
        record(connection, site.actor, "create-key", None, "done", f"{name}, {role}")
    return secret


def revoke_key(site: Site, name: str) -> None:
    with site.storage.database.writing() as connection:
        if not connection.execute(api_keys.delete().where(api_keys.c.name == name)).rowcount:
            raise SiteError(f"there is no key named {name}")
        record(connection, site.actor, "revoke-key", None, "done", name)


def list_keys(site: Site) -> list[ApiKey]:
    with site.storage.database.reading() as connection:
        return [_key(*row) for row in connection.execute(_FIND.order_by(api_keys.c.name))]


def find_key(site: Site, secret: str) -> ApiKey | None:
    with site.storage.database.reading() as connection:
        row = connection.execute(_BY_DIGEST, {"digest": _digest(secret)}).first()
    return None if row is None else _key(*row)


def _key(name: str, role: str, created: float) -> ApiKey:
    return ApiKey(name, role, datetime.fromtimestamp(created, UTC))


def _digest(secret: str) -> str:
    return hashlib.sha256(
        secret.encode()
    ).hexdigest()  # the secret is 256 random bits, so a slow hash would add nothing
