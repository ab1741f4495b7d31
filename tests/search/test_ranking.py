import pytest

from geosearch.ogc.records import Layer
from tests.support.databases import rows

URL = "http://a.example/wms"
WORLD = (-180, -90, 180, 90)


@pytest.fixture
def titles(api):
    def search(**parameters):
        response = api.get("/search", params=parameters).raise_for_status()
        return [feature["properties"]["title"] for feature in response.json()["features"]]

    return search


def test_a_result_is_a_geojson_feature_that_names_its_service(api, store):
    store(f"{URL}?map=a", ("Wheat", (113, 34, 114, 35)), ("Maize", (113, 34, 114, 35)), ("Wheat", (5, 45, 10, 48)))
    response = api.get("/search?q=wheat&bbox=113,34,114,35")
    assert response.headers["content-type"] == "application/geo+json"
    [feature] = response.json()["features"]
    assert feature["geometry"]["coordinates"] == [[[113, 34], [114, 34], [114, 35], [113, 35], [113, 34]]]
    expected = {"name": "layer0", "service_type": "WMS", "service_url": f"{URL}?map=a", "health": "unknown"}
    assert expected.items() <= feature["properties"].items()
    assert rows("search", "wheat", "--bbox", "113,34,114,35") == [feature]


@pytest.mark.parametrize("box", ["68,6,97,36", "77,28,77.1,28.1", "77,28,77,28", ""])
def test_local_layers_rank_above_world_wide_ones(store, titles, box):
    for number in range(20):
        store(f"{URL}?map={number}", ("Roads", WORLD))
    store(URL, ("Roads.", (68, 6, 97, 36)))
    assert titles(q="roads", bbox=box)[0] == "Roads."


def test_a_query_across_180(store, titles):
    store(URL, *((str(west), (west, 10, west + 1, 11)) for west in (150, -150, 0)))
    assert sorted(titles(bbox="140,-10,-120,40")) == ["-150", "150"]


def test_a_layer_across_180(store, titles):
    store(URL, ("Wide", (145, -1, -66, 70)))
    assert (titles(bbox="-105,42,-96,47"), titles(bbox="2,40,49,55")) == (["Wide"], [])


def test_a_point_is_found_and_scores(api, store):
    store(URL, ("Mast", (7, 46, 7, 46)))
    assert api.get("/search?bbox=5,45,10,48").json()["features"][0]["properties"]["score"] > 0


def test_title_ranks_above_keywords_above_abstract(store, titles):
    store(URL, Layer("c", "C", abstract="soil"), Layer("a", "Soil"), Layer("b", "B", keywords=("soil",)), Layer("d"))
    assert titles(q="SOIL") == ["Soil", "B", "C"]


@pytest.mark.parametrize("q", ["'", "a & | ! (", "\0", "\\", ":*", "🌾"])
def test_no_text_is_an_error(store, titles, q):
    store(URL, ("Soil", None))
    assert titles(q=q) == []


def test_next_links_lead_through_every_match_once(api, store):
    for number in range(7):
        store(f"{URL}?map={number}", ("Soil", WORLD))
    seen, url = [], "/search?q=soil&limit=3"
    while url:
        page = api.get(url).json()
        assert page["numberMatched"] == 7
        seen += [feature["id"] for feature in page["features"]]
        url = next((link["href"] for link in page["links"] if link["rel"] == "next"), None)
    assert len(seen) == len(set(seen)) == 7
