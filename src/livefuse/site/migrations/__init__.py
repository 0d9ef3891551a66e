"""Alembic migrations. Alembic is slow to import, so only creating a site or opening an older one comes here."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from livefuse.errors import SiteError


def upgrade(connection: Connection, name: str) -> None:
    """Bring the tables up to date, within the caller's transaction."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise SiteError(f"{name}: made by a later livefuse; upgrade to open it") from error
