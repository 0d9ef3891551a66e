"""Making a site, opening one, and copying one."""

import os
import secrets
import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from livefuse.errors import SiteError
from livefuse.io.files import PathLike, naming, read_file, write_file
from livefuse.site import schema
from livefuse.site.database import DATABASE_FILE, Database, is_url
from livefuse.site.store import State, Storage, Store
from livefuse.site.vault import KEY_FILE, Vault


def key_path(location: PathLike, key_file: PathLike | None) -> Path:
    if chosen := key_file or os.environ.get("LIVEFUSE_KEY_FILE"):
        return Path(chosen)
    if is_url(location):
        raise SiteError("a site on PostgreSQL keeps its key in a file: name one with --key-file or LIVEFUSE_KEY_FILE")
    return Path(location, KEY_FILE)


def open_storage(location: PathLike, key_file: PathLike | None) -> Storage:
    database = Database(location)
    database.require_current()
    storage = Storage(database, Vault(key_path(location, key_file).absolute()))
    with storage.reading() as store:
        store.vault.key(store.state.key_id)
    return storage


def found(location: PathLike, key_file: PathLike | None, furnish: Callable[[Store], None]) -> None:
    """Make the tables and the key. If this is cut short, there is no site, and it can be run again."""
    vault = Vault(key_path(location, key_file))
    with closing(Database(location)) as database:
        if database.holds_site():
            raise SiteError(f"{database.name}: there is a site here already; change it with livefuse configure")
        if vault.path.exists() and vault.path.parent != database.folder:
            raise SiteError(f"{vault.path}: exists already, and each site needs a key file of its own")
        if database.folder is not None:
            with naming(location, "made"):
                database.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                (database.folder / DATABASE_FILE).touch(mode=0o600)
        with database.writing() as connection:
            database.migrate(connection)
            if connection.scalar(schema.state.select()):
                raise SiteError(f"{database.name}: another process has just made a site here")
            state = State(secrets.token_hex(16), "", vault.add_key(), 0, 0)
            connection.execute(schema.state.insert(), state._asdict())
            furnish(Store(connection, vault, state))


def copy_site(storage: Storage, folder: PathLike) -> None:
    """Write a whole, consistent copy of a site, key included, as a site folder."""
    target = Path(folder)
    if storage.database.folder is None:
        raise SiteError("back a PostgreSQL site up with pg_dump, and copy its key file")
    if target.exists():
        raise SiteError(f"{target}: exists already")
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    with naming(target, "written"):
        draft.mkdir(mode=0o700, parents=True)
        try:
            (draft / DATABASE_FILE).touch(mode=0o600)
            with storage.changing(), storage.database.reading() as connection:  # no key is rotated meanwhile
                connection.exec_driver_sql("VACUUM INTO ?", (str(draft / DATABASE_FILE),))
                write_file(draft / KEY_FILE, read_file(storage.vault.path, limit=1 << 20), private=True)
            draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
