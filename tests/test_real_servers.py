"""From web pages to a map in a GIS client, through the commands that a user runs and real map servers."""

import re
from io import BytesIO

import pytest
import requests
from lxml import etree
from owslib.wfs import WebFeatureService
from owslib.wms import WebMapService
from PIL import Image

from tests.support.databases import LOOPBACK, process
from tests.support.web import links

HENAN = (113, 34, 114, 35)
BORDEAUX = (-0.6, 44.6, 0, 45.1)
WHEAT_COLOUR = (230, 190, 60, 255)
VINE_COLOUR = (120, 30, 80, 255)


def test_layers_found_through_web_pages_open_in_a_gis_client(web, home, mapserver, mapproxy):
    portal, agency = web(), web()
    portal.page("/", links((agency.url("/"), "The farm agency")))
    agency.page("/", links(("/maps", "Maps and data")))
    capabilities = "SERVICE=WMS&REQUEST=GetCapabilities"
    agency.page("/maps", links(f"{mapserver}&{capabilities}", f"{mapproxy}?{capabilities}"))

    with process("crawl", portal.url("/"), *LOOPBACK, GEOSEARCH_HOME=str(home)) as crawl:
        _, complaints = crawl.communicate()
        assert crawl.returncode == 0, complaints
    with process("serve", "--port", 0, GEOSEARCH_HOME=str(home)) as server:
        api = announced_address(server)
        in_henan = search(api, HENAN, q="wheat")
        near_bordeaux = search(api, BORDEAUX, q="vineyards")
        assert search(api, BORDEAUX, q="wheat") == {}

    assert set(in_henan) == {("WMS", "wheat"), ("WFS", "ms:wheat"), ("WMS", "wheat_cached")}
    assert set(near_bordeaux) == {("WMS", "vineyards"), ("WFS", "ms:vineyards")}

    for layer in in_henan["WMS", "wheat"], in_henan["WMS", "wheat_cached"]:
        picture = fetch_map(layer, HENAN)
        assert picture.getpixel((35, 65)) == pytest.approx(WHEAT_COLOUR, abs=4)
        assert picture.getchannel("A").getpixel((35, 35)) == 0
    assert fetch_map(near_bordeaux["WMS", "vineyards"], BORDEAUX).getpixel((50, 50)) == VINE_COLOUR

    assert fetch_field_names(in_henan["WFS", "ms:wheat"]) == ["South field", "North field"]
    assert fetch_field_names(near_bordeaux["WFS", "ms:vineyards"]) == ["River terrace"]


def announced_address(server):
    for line in server.stderr:
        if address := re.search(r"http://127\.0\.0\.1:\d+", line):
            return address[0]
    pytest.fail("`geosearch serve` ended before it named its address")


def search(api, box, q):
    """The properties of each layer found, by its service type and name."""
    response = requests.get(f"{api}/search", {"q": q, "bbox": ",".join(map(str, box))}, timeout=60)
    response.raise_for_status()
    layers = [feature["properties"] for feature in response.json()["features"]]
    return {(layer["service_type"], layer["name"]): layer for layer in layers}


def fetch_map(layer, box):
    answer = WebMapService(layer["service_url"], version="1.3.0").getmap(
        layers=[layer["name"]], srs="EPSG:4326", bbox=box, size=(100, 100), format="image/png", transparent=True
    )
    return Image.open(BytesIO(answer.read())).convert("RGBA")


def fetch_field_names(layer):
    answer = WebFeatureService(layer["service_url"], version="2.0.0").getfeature(typename=[layer["name"]])
    return [field.text for field in etree.fromstring(answer.read()).iter("{*}field")]
