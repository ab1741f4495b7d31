import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from geosearch.errors import GeosearchError
from geosearch.settings import Settings
from geosearch.store.database import open_database
from geosearch.store.schema import migrate
from geosearch.store.tables import metadata


def test_the_migrations_make_the_declared_tables(database):
    def ours(name, kind, parents):
        return kind != "table" or not name.startswith(("procrastinate_", "spatial_ref_sys"))

    with database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": ours})
        assert compare_metadata(context, metadata) == []


def test_a_newer_database_is_refused(database):
    with database.engine.connect() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = 'future'"))
        with pytest.raises(GeosearchError, match="newer geosearch"):
            migrate(connection)


@pytest.mark.parametrize("url", ["mysql://a:s3cret@localhost/db", "postgresql://a:s3cret@127.0.0.1:1/db", "s3cret"])
def test_a_wrong_database_address_gets_one_line_without_the_password(url):
    with (
        pytest.raises(GeosearchError, match="GEOSEARCH_DATABASE_URL") as raised,
        open_database(Settings(database_url=url)),
    ):
        pass
    assert "\n" not in str(raised.value)
    assert "s3cret" not in str(raised.value)
