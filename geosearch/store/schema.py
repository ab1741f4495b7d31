"""Brings a database up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select

from geosearch import __version__
from geosearch.errors import GeosearchError
from geosearch.store.locks import Lock


def migrate(connection: Connection, revision: str = "head") -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parents[1] / "migrations").replace("%", "%%"))
    connection.execute(select(func.pg_advisory_xact_lock(Lock.SCHEMA, 0)))
    current = MigrationContext.configure(connection).get_current_revision()
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if current and current not in known:
        raise GeosearchError(f"the database was made by a newer geosearch than {__version__}: upgrade this one")
    command.upgrade(config, revision)
