"""What a crawl confirms, and what it keeps."""

import pytest

from tests.support.databases import crawl, exported, rows, run
from tests.support.documents import EXCEPTION, HENAN, wfs, wms
from tests.support.web import Reply, links, redirect, xml

pytestmark = pytest.mark.usefixtures("database")


def test_a_service_two_links_away_is_stored_with_its_layers_and_its_page(web):
    site, server = web(), web()
    service = server.service("/geoserver/farm/ows", wms=wms("Crops", wheat=HENAN))
    data = site.page("/data", links(f"{service}?service=WMS&request=GetCapabilities&version=1.3.0"))
    ending = crawl(site.page("/", links("/data")))
    stored = exported()["WMS", service]
    assert (stored["title"], stored["found_on"]) == ("Crops", data)
    assert [(layer["name"], layer["bbox"]) for layer in stored["layers"]] == [("wheat", list(HENAN))]
    assert [ending[key] for key in ("services", "layers", "pages", "state")] == [1, 1, 2, "out_of_links"]


def test_pages_are_kept_with_title_length_link_counts_and_text(web, api):
    site, other = web(), web()
    html = f'<meta charset="gbk"><title>土壤</title><p>湿度</p>{links("/a", "/b", other.url())}'.encode("gbk")
    crawl(site.route("/", Reply(html, content_type="text/html")))
    [page] = api.get("/pages").json()["items"]
    assert [page[key] for key in ("title", "length", "internal_links", "external_links")] == ["土壤", len(html), 2, 1]
    assert api.get(f"/pages/{page['id']}").json()["text"].startswith("湿度\n")


def test_only_the_servers_answer_confirms(web):
    site = web()
    site.page("/service/wms", f"<title>About our WMS</title><textarea>{wms()}</textarea>")
    site.route("/broken/wms", xml(EXCEPTION))
    assert crawl(site.page("/", links("/service/wms", "/broken/wms")))["services"] == 0
    assert {"/service/wms", "/broken/wms"} <= set(site.paths)
    assert exported() == {}


def test_a_page_that_only_looked_like_a_service_is_read_for_its_links(web):
    site = web()
    service = site.service("/soil", wms=wms())
    site.page("/about/wms", links(("/soil", "Soil (WMS)")))
    crawl(site.page("/", links("/about/wms")))
    assert list(exported()) == [("WMS", service)]


def test_one_address_may_be_both_a_wms_and_a_wfs(web):
    site = web()
    service = site.service("/ows", wms=wms(), wfs=wfs())
    crawl(site.page("/", links("/ows?SERVICE=WFS&REQUEST=GetFeature&TYPENAME=parcels")))
    assert set(exported()) == {("WMS", service), ("WFS", service)}


@pytest.mark.parametrize("bare_answer", [xml(EXCEPTION), Reply("Bad request", 400), Reply("No query information")])
def test_a_seed_may_be_a_service_that_shows_no_sign_of_it(web, bare_answer):
    url = web().route("/soil", lambda request: xml(wfs()) if request.query.get("service") == "WFS" else bare_answer)
    crawl(url)
    assert list(exported()) == [("WFS", url)]


def test_a_seed_may_lack_its_scheme(web):
    service = web().service("/wms", wms=wms())
    crawl(service.removeprefix("http://"))
    assert list(exported()) == [("WMS", service)]


def test_a_seed_without_a_scheme_falls_back_to_the_other_one(web, tls, monkeypatch):
    site = web(tls=tls)
    monkeypatch.setenv("GEOSEARCH_UNVERIFIED_HOSTS", site.host)
    service = site.service("/wms", wms=wms())
    crawl(service.removeprefix("https://"))
    assert list(exported()) == [("WMS", service)]


def test_a_service_is_stored_under_the_address_that_answered(web):
    site, new = web(), web()
    service = new.service("/wms", wms=wms(advertised="http://backend.invalid/wms"))
    site.route("/wms", lambda request: redirect(new.url(request.target)))
    home = site.page("/", links("/wms"))
    crawl(home)
    assert {key: service["found_on"] for key, service in exported().items()} == {("WMS", service): home}


def test_a_server_error_on_a_candidate_is_tried_once_more(web):
    site = web()
    answers = iter([Reply("Bad gateway", 502), xml(wms())])
    site.route("/wms", lambda request: next(answers))
    assert crawl(site.page("/", links("/wms")))["services"] == 1


def test_a_second_crawl_fetches_again_and_changes_no_service(web):
    site = web()
    site.service("/wms", wms=wms())
    home = site.page("/", links("/wms"))
    crawl(home)
    first = rows("export")
    crawl(home)
    assert site.paths.count("/") == site.paths.count("/wms") == 2
    assert rows("export") == first


def test_keys_are_used_but_never_shown(web, api):
    site = web()
    keyed = site.url("/wms?apikey=s3cret&map=a")
    document = wms(advertised=keyed)
    site.route("/wms", lambda request: xml(document) if request.query.get("apikey") == "s3cret" else Reply("", 403))
    site.page("/", links(keyed, "/gone/wms?token=s3cret") + f"<p>{keyed}</p>")
    result = run("crawl", f"http://ann:s3cret@{site.host}:{site.port}/", "--delay", "0")

    [service] = rows("export")
    assert (service["url"], service["needs_key"]) == (site.url("/wms?map=a"), True)
    [page] = api.get("/pages").json()["items"]
    paths = ["search", "services", f"services/{service['id']}", "crawls", "crawls/1/refusals", f"pages/{page['id']}"]
    shown = [result.output, run("export").output, *(api.get(f"/{path}").raise_for_status().text for path in paths)]
    assert not [text for text in shown if "s3cret" in text]
