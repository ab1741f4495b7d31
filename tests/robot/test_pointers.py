"""Pointers that take further requests to follow."""

import json

import pytest

from tests.support.databases import crawl, exported, run
from tests.support.documents import wms
from tests.support.web import Reply, links, xml

pytestmark = pytest.mark.usefixtures("database")


def test_a_script_leads_to_its_configuration_and_that_to_a_service_beside_the_page(web):
    site = web()
    service = site.service("/maps/soil", wms=wms())
    site.route("/static/app.js", Reply('fetch("config/layers.json")', content_type="text/javascript"))
    site.route(
        "/maps/config/layers.json", Reply(json.dumps([{"type": "wms", "url": "./soil"}]), content_type="text/plain")
    )
    page = site.page("/maps/", '<div id="root"></div><script src="/static/app.js"></script>')
    assert crawl(page)["refusals"] == []
    assert {key: service["found_on"] for key, service in exported().items()} == {("WMS", service): page}


def test_a_seed_that_scripts_draw_says_so(web):
    site = web()
    site.route("/main.js", Reply("draw()", content_type="text/javascript"))
    seed = site.page("/", '<div id="root"></div><script src="/main.js"></script>')
    assert f"{seed}: scripts draw this whole page" in run("crawl", seed, "--delay", 0).stdout


def test_a_linked_record_is_read(web):
    site = web()
    service = site.service("/soil", wms=wms())
    site.route("/records/1.xml", xml(f'<Record><URI protocol="OGC:WMS">{service}</URI></Record>'))
    crawl(site.page("/", links("/records/1.xml")))
    assert list(exported()) == [("WMS", service)]


def test_usual_paths_are_tried_only_where_there_are_signs_of_maps(web):
    maps, shop = web(), web()
    service = maps.service("/geoserver/ows", wms=wms())
    maps.page("/", "<title>Our geoportal</title>" + links(shop.page("/", "<title>Shoes</title>")))
    ending = crawl(maps.url())
    assert list(exported()) == [("WMS", service)]
    assert shop.paths == ["/robots.txt", "/"]
    assert len(maps.requests) < 15
    assert ending["refused"] == {}


def test_a_site_that_answers_every_path_is_not_crawled_through_the_guesses(web):
    site = web()
    site.fallback = Reply("<title>Maps</title>" + links("deeper/"))
    site.page("/", "<title>Our geoportal</title>" + links("/"))
    assert crawl(site.url(), "--max-requests", 100)["state"] == "out_of_links"
