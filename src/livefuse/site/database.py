"""Connections and transactions, the same on SQLite and on PostgreSQL."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from livefuse.errors import SiteError, StorageError, missing_extra
from livefuse.io.files import PathLike
from livefuse.site import schema

DATABASE_FILE = "site.db"
_PATIENCE = 30  # seconds to wait for another writer


def is_url(location: PathLike) -> bool:
    return "://" in os.fspath(location)


class Database:
    """`location` is a site's folder, or a PostgreSQL URL. `name` is the same without any password."""

    def __init__(self, location: PathLike) -> None:
        self.folder = None if is_url(location) else Path(location)
        if self.folder is None:
            url = _postgresql_url(os.fspath(location))
            self.name = url.set(drivername="postgresql", query={}).render_as_string(hide_password=True)
            options = {"connect_timeout": 5, "options": f"-c lock_timeout={_PATIENCE}s"}
            with missing_extra("postgresql"):
                self._engine = sa.create_engine(url, pool_pre_ping=True, hide_parameters=True, connect_args=options)
        else:
            self.name = str(location)
            url = sa.URL.create("sqlite", database=str(self.folder.absolute() / DATABASE_FILE))
            self._engine = sa.create_engine(url, hide_parameters=True, connect_args={"timeout": _PATIENCE})
            sa.event.listen(self._engine, "connect", _set_up_sqlite)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            cause = str(getattr(error, "orig", None) or error).splitlines()[0]
            raise StorageError(f"{self.name}: the database failed: {cause}") from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All or nothing, and on disk when the block ends."""
        with self.reading() as connection:
            if self.folder is not None:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def insert(self, table: sa.Table) -> Any:
        """An INSERT that knows ON CONFLICT."""
        from sqlalchemy.dialects import sqlite

        if self.folder is not None:
            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)

    def insert_new(self, connection: Connection, table: sa.Table, row: dict[str, Any]) -> bool:
        """Insert a row unless its key is taken, and say whether it was inserted."""
        insert = self.insert(table).values(row).on_conflict_do_nothing().returning(*table.primary_key)
        return connection.execute(insert).first() is not None

    def holds_site(self) -> bool:
        if self.folder is not None and not (self.folder / DATABASE_FILE).is_file():
            return False
        with self.reading() as connection:
            return sa.inspect(connection).has_table(schema.state.name)

    def require_current(self) -> None:
        """Migrate a site that an earlier release made."""
        if not self.holds_site():
            raise SiteError(f"{self.name}: there is no site here; make one with livefuse init")
        with self.reading() as connection:
            revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        if revision != schema.REVISION:
            with self.writing() as connection:
                self.migrate(connection)

    def migrate(self, connection: Connection) -> None:
        from livefuse.site.migrations import upgrade

        upgrade(connection, self.name)

    def scrub(self) -> None:
        """Leave no deleted template in the database's files."""
        with self.reading() as connection:
            if self.folder is None:
                connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM FULL templates")
            elif connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise StorageError(f"{self.name}: deleted, but another reader keeps the old pages in the log for now")

    def close(self) -> None:
        self._engine.dispose()


def _postgresql_url(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (ArgumentError, ValueError):
        url = None  # the error would quote the URL, and so its password
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise SiteError("a site is a folder, or a URL such as postgresql://user@host/database")
    return url.set(drivername="postgresql+psycopg")


def _set_up_sqlite(connection: Any, _record: Any) -> None:
    for setting in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {setting}")
