"""Whatever happens to a document of any kind, it gives a sound service or a named refusal."""

import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geosearch.ogc.reader import read_service
from geosearch.ogc.records import NotAService
from tests.ogc.documents import (
    box,
    capabilities,
    extent,
    feature_type,
    geographic,
    identified,
    layer,
    names,
    native,
    operation,
    wfs,
    wgs84,
    wms,
)

WMS = wms(
    layer(
        None,
        "<CRS>EPSG:4326</CRS>",
        geographic(5, 45, 10, 48),
        layer("a", "<Title>小麦</Title>", '<Dimension name="time">2001/2002/P1Y</Dimension>'),
        layer("b", box('BoundingBox CRS="EPSG:3857"', 6e5, 5.7e6, 7e5, 5.8e6)),
    )
)
DEGREES, METRES = wgs84("5 45", "10 48"), native("EPSG:3857", "6e5 5.7e6", "7e5 5.8e6")
LINKS = [{"rel": "conformance", "href": "/conformance"}, {"rel": "data", "href": "/collections"}]
EXTENT = {"spatial": {"bbox": [[5, 45, 10, 48]], "crs": "CRS:84"}, "temporal": {"interval": [["2001-01-01", None]]}}
JSON = {
    "landing page": {"title": "小麦", "links": LINKS},
    "collections": {"collections": [{"id": "a", "extent": EXTENT, "links": LINKS}, {"id": "b", "crs": ["#/crs"]}]},
    "ArcGIS": {
        "currentVersion": 10.9,
        "serviceDescription": "<p>小麦</p>",
        "documentInfo": {"Title": "Farms", "Keywords": "crop"},
        "layers": [{"id": "a", "name": "Wheat", "extent": extent(5, 45, 10, 48, wkid=4326)}, {"id": "b"}],
        "fullExtent": extent(6e5, 5.7e6, 7e5, 5.8e6, wkid=102100, wkt="GEOGCS[]"),
        "timeInfo": {"timeExtent": [0, 1000]},
    },
}
DOCUMENTS = {
    "WMS": WMS,
    "ill-formed WMS": WMS.replace("小麦", "&nbsp;<!-- </WMS_Capabilities> -->"),
    "WFS": wfs(feature_type("a", "<DefaultCRS>EPSG:3857</DefaultCRS>", DEGREES) + feature_type("b")),
    "WMTS": capabilities(
        "wmts",
        identified("Layer", "a", DEGREES, identified("Dimension", "time", "<Value>2001</Value>"))
        + identified("Layer", "b", METRES, "<TileMatrixSetLink><TileMatrixSet>web</TileMatrixSet></TileMatrixSetLink>")
        + identified("TileMatrixSet", "web", "<ows:SupportedCRS>EPSG:3857</ows:SupportedCRS>"),
    ),
    "WCS 1.0": "<WCS_Capabilities><CoverageOfferingBrief><name>a</name><lonLatEnvelope><pos>5 45</pos><pos>9 48</pos>"
    "<timePosition>2001</timePosition></lonLatEnvelope></CoverageOfferingBrief>"
    "<CoverageOfferingBrief><name>b</name></CoverageOfferingBrief></WCS_Capabilities>",
    "WCS 1.1": capabilities("wcs", identified("CoverageSummary", "a", METRES, identified("CoverageSummary", "b"))),
    "CSW": capabilities("csw", operation("GetRecords", "http://maps.test/csw")),
    **{kind: json.dumps(members, ensure_ascii=False) for kind, members in JSON.items()},
}

JUNK = st.binary(max_size=4) | st.sampled_from(
    [
        *(b"<", b"&", b'"', b"<Layer>", b"</Layer>", b"<!--", b"<![CDATA[", b"x:", b"e999", b"-", b"&#xD800;", b"\xe4"),
        *(b"<Capabilities>", b"<CoverageSummary>", b"[", b"{", b"}", b",", b"null", b"NaN", b"\\u0000", b"\\ud800"),
    ]
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.text()
    | st.sampled_from(["\0", "\ud800", "</", 10**400]),
    lambda values: st.lists(values, max_size=6) | st.dictionaries(st.sampled_from(["id", "bbox", "wkt"]), values),
    max_leaves=6,
)


def check(data):
    try:
        service = read_service(data)
    except NotAService as refusal:
        assert_storable(str(refusal))
        return
    for text in (service.version, service.title, service.abstract, *service.keywords, *service.warnings):
        assert_storable(text or "none")
    for each in service.layers:
        assert_storable(each.name)
        assert_storable(each.title or "none")
    for bbox in filter(None, [service.bbox, *(each.bbox for each in service.layers)]):
        assert all(math.isfinite(side) and abs(side) <= 180 for side in bbox)
        assert -90 <= bbox.south <= bbox.north <= 90


def assert_storable(text):
    assert text
    assert b"\0" not in text.encode()


def places(value):
    """Every container in a JSON value, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_no_truncated_document_passes(kind):
    data = DOCUMENTS[kind].encode()
    assert names(read_service(data)) == ([] if kind in ("CSW", "landing page") else ["a", "b"])
    for length in range(len(data)):
        with pytest.raises(NotAService):
            read_service(data[:length])


@pytest.mark.parametrize("kind", DOCUMENTS)
@given(edits=st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 9), JUNK), max_size=4))
def test_mutated_bytes(kind, edits):
    data = bytearray(DOCUMENTS[kind].encode())
    for place, length, junk in edits:
        at = place % len(data)
        data[at : at + length] = junk
    check(bytes(data))


@pytest.mark.parametrize("kind", JSON)
@given(edits=st.lists(st.tuples(st.integers(0, 9999), VALUES), max_size=3))
def test_json_values_of_any_type(kind, edits):
    members = json.loads(DOCUMENTS[kind])
    for place, value in edits:
        choices = list(places(members))
        container, key = choices[place % len(choices)]
        container[key] = value
    check(json.dumps(members).encode())
