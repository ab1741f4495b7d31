import pytest

from tests.support.web import Reply


@pytest.fixture
def settings(settings, web):
    tiles = web()
    tiles.fallback = lambda request: Reply()
    return settings.model_copy(update={"tile_url": tiles.url("/tiles/") + "{z}/{x}/{y}.png"})


def test_a_tile_server_is_told_the_site_and_not_the_query(page, site):
    with page.expect_request("**/tiles/**") as tile:
        page.goto("/?q=wheat")
    assert tile.value.headers["referer"] == f"{site}/"
