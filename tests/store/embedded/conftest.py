import subprocess

import pytest

from geosearch.store.embedded import embedded_database
from tests.support.homes import temporary_home


@pytest.fixture(scope="session")
def stopped_cluster():
    with temporary_home() as home:
        with embedded_database(home):
            pass
        yield home / "postgres"


@pytest.fixture
def used_home(home, stopped_cluster):
    """A data folder that already has a cluster, since copying one is quicker than creating one."""
    subprocess.run(["cp", "-a", stopped_cluster, home], check=True)
    return home
