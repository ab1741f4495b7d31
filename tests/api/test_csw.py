import pytest
from lxml import etree

from tests.support.documents import HENAN

WHEAT, REEFS = "Winter wheat", "Reefs <b>&"


@pytest.fixture(autouse=True)
def layers(store):
    store("http://a.example/ows", (WHEAT, HENAN), (REEFS + "\x01", (177, -19, -178, -16)))


def get_records(filter):
    query = f"<Query><Constraint><Filter>{filter}</Filter></Constraint></Query>"
    return f'<GetRecords resultType="results">{query}</GetRecords>'


def like(pattern, property="csw:AnyText"):
    operands = f"<PropertyName>{property}</PropertyName><Literal>{pattern}</Literal>"
    return f'<PropertyIsLike wildCard="*" singleChar="." escapeChar="!">{operands}</PropertyIsLike>'


def box(crs, lower, upper, operator="BBOX"):
    corners = f"<lowerCorner>{lower}</lowerCorner><upperCorner>{upper}</upperCorner>"
    return f'<{operator}><Envelope srsName="{crs}">{corners}</Envelope></{operator}>'


def titles(response):
    assert response.status_code == 200, response.text
    return [title.text.strip() for title in etree.fromstring(response.content).iter("{*}title")]


def refusal(response):
    assert response.status_code == 400
    exception = etree.fromstring(response.content).find("{http://www.opengis.net/ows}Exception")
    return exception.get("exceptionCode"), exception.get("locator")


@pytest.mark.parametrize(
    ("filter", "found"),
    [
        (like("*wheat*winter*"), [WHEAT]),
        (box("urn:ogc:def:crs:EPSG::4326", "34 113", "35 114"), [WHEAT]),
        (box("EPSG:4326", "113 34", "114 35"), [WHEAT]),
        (box("urn:ogc:def:crs:OGC:1.3:CRS84", "179 -18", "-179 -17"), [REEFS]),
        (box("EPSG:4326", "113 34", "114 35", "Within"), []),
        (f"<And>{like('reefs')}{box('EPSG:4326', '113 34', '114 35')}</And>", []),
    ],
)
def test_a_filter_is_read_from_a_document_or_a_query(api, filter, found):
    assert titles(api.post("/csw", content=get_records(filter))) == found
    query = {"REQUEST": "GetRecords", "resulttype": "results", "Constraint": f"<Filter>{filter}</Filter>"}
    assert titles(api.get("/csw", params=query)) == found


@pytest.mark.parametrize(
    "cql", ["AnyText like '%wheat%'", "(csw:AnyText = 'wheat') and BBOX(ows:BoundingBox,113,34,114,35)"]
)
def test_cql_takes_words_and_a_box(api, cql):
    query = {"request": "GetRecords", "resultType": "results", "constraint": cql}
    assert titles(api.get("/csw", params=query)) == [WHEAT]


@pytest.mark.parametrize(
    "filter",
    [
        f"<Or>{like('a')}{like('b')}</Or>",
        like("wheat", "dc:creator"),
        box("EPSG:3857", "0 0", "1 1"),
        box("EPSG:4326", "0", "1 1"),
        f"<And>{box('EPSG:4326', '0 0', '1 1') * 2}</And>",
    ],
)
def test_a_filter_that_cannot_be_honoured_is_refused(api, filter):
    assert refusal(api.post("/csw", content=get_records(filter))) == ("InvalidParameterValue", "Constraint")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ("MissingParameterValue", "request")),
        ("request=Transaction", ("OperationNotSupported", "request")),
        ("request=GetRecordById", ("MissingParameterValue", "Id")),
        ("request=GetRecords&maxRecords=-1", ("InvalidParameterValue", "maxRecords")),
        ("request=GetRecords&sortBy=dc:title:A", ("InvalidParameterValue", "SortBy")),
        ("request=GetRecords&outputSchema=iso", ("InvalidParameterValue", "outputSchema")),
        ("request=GetRecords&constraint=AnyText='a' OR AnyText='b'", ("InvalidParameterValue", "Constraint")),
    ],
)
def test_a_bad_request_gets_an_exception_report(api, query, expected):
    assert refusal(api.get(f"/csw?{query}")) == expected


def test_entities_large_documents_and_other_bytes_are_refused(api, tmp_path):
    (secret := tmp_path / "secret").write_text("wheat")
    entity = f'<!DOCTYPE a [<!ENTITY word SYSTEM "{secret.as_uri()}">]>{get_records(like("&word;"))}'
    for document in entity, get_records(" " * 70_000), b"\xff\x00", "":
        assert refusal(api.post("/csw", content=document)) == ("InvalidParameterValue", "request")


@pytest.mark.parametrize("query", ["resultType=hits", "resultType=results&startPosition=3"])
def test_a_count_or_a_start_past_the_end_gives_no_records(api, query):
    results = etree.fromstring(api.get(f"/csw?request=GetRecords&{query}").content).find("{*}SearchResults")
    assert (results.get("numberOfRecordsMatched"), len(results)) == ("2", 0)
