import pytest

from geosearch.robot.strategies import Hybrid
from tests.support.databases import crawl
from tests.support.documents import wms
from tests.support.web import Reply, links

pytestmark = pytest.mark.usefixtures("database")


def tree(request, label="news"):
    return Reply(links(*((f"{request.path.rstrip('/')}/{n}", label) for n in range(4))))


def deepest(site):
    return max(path.count("/") for path in site.paths)


def test_breadth_first_finishes_a_level_before_the_next(web):
    site = web()
    site.fallback = tree
    crawl(site.url(), "--strategy", "bfs", "--max-requests", 60)
    depths = [path.count("/") for path in site.paths]
    assert depths == sorted(depths)
    assert deepest(site) == 3


def test_depth_first_goes_down_first(web):
    site = web()
    site.fallback = tree
    crawl(site.url(), "--strategy", "dfs", "--max-requests", 60)
    assert deepest(site) > 5


@pytest.mark.parametrize(("strategy", "found"), [("bfs", 0), ("hybrid", 1)])
def test_hybrid_dives_where_a_page_speaks_of_map_data(web, strategy, found):
    site = web()
    site.fallback = tree
    site.page("/", links("/0", "/1", "/office"))
    site.page("/office", links("/2", ("/a", "地理信息")))
    site.page("/a", "<title>Geodata</title>" + links("/b"))
    site.page("/b", "<title>Geodata, page 2</title>" + links("/c"))
    site.page("/c", links("/soil/wms"))
    site.service("/soil/wms", wms=wms())
    assert crawl(site.url(), "--strategy", strategy, "--max-requests", 55)["services"] == found


def test_a_dive_is_bounded_in_pages_so_a_trap_does_not_hide_the_rest(web, monkeypatch):
    monkeypatch.setattr(Hybrid, "DIVE_PAGES", 20)
    site = web()
    site.fallback = lambda request: tree(request, "maps")
    site.page("/", links(("/0/0", "maps"), "/a"))
    site.page("/a", links("/b"))
    site.page("/b", links("/soil/wms"))
    site.service("/soil/wms", wms=wms())
    assert crawl(site.url(), "--strategy", "hybrid", "--max-requests", 60)["services"] == 1
