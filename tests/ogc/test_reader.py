import contextlib
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geosearch.ogc import document, layers
from geosearch.ogc.elements import MAX_PROSE
from geosearch.ogc.ows import MAX_MESSAGE
from geosearch.ogc.reader import read_service
from geosearch.ogc.records import ExceptionReport, NotAService
from geosearch.ogc.warnings import MAX_WARNINGS
from tests.ogc.documents import box, feature_type, geographic, layer, names, read, wfs, wgs84, wms

WMS = wms(
    layer(
        None,
        "<CRS>EPSG:4326</CRS>",
        geographic(5, 45, 10, 48),
        layer("a", "<Title>小麦</Title>", '<Dimension name="time">2001/2002/P1Y</Dimension>'),
        layer("b", box('BoundingBox CRS="EPSG:3857"', 6e5, 5.7e6, 7e5, 5.8e6)),
    )
)
WFS = wfs(feature_type("a", "<DefaultCRS>EPSG:3857</DefaultCRS>", wgs84("5 45", "10 48")) + feature_type("b"))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b" \n", "empty"),
        (b"<!DOCTYPE html><html><body>WMS_Capabilities</body></html>", "HTML"),
        (f"<HTML><pre>{WMS}".encode(), "HTML"),
        (f"An answer looks like this:\n{WMS}\nand so on.".encode(), "text, not XML"),
        (json.dumps({"example": WMS}).encode(), "JSON"),
        (gzip.compress(WMS.encode(), mtime=0), "binary"),
        (f"<examples>{WMS}</examples>".encode(), "root is <examples>"),
        (b'<sos:Capabilities version="1.0.0"></sos:Capabilities>', "root is <Capabilities>"),
        (b"<WMS_Capabilities></WMS_Capabilities>", "an empty <WMS_Capabilities>"),
        (wms("<a>" * 5000).encode(), "beyond repair"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_says_what_it_is_instead(data, reason):
    with pytest.raises(NotAService, match=reason) as refusal:
        read_service(data)
    assert refusal.type is NotAService


@pytest.mark.parametrize(
    ("report", "message"),
    [
        (
            '<ServiceExceptionReport><ServiceException code="Bad">\n No map & no luck</ServiceException>'
            "</ServiceExceptionReport>",
            "Bad: No map & no luck",
        ),
        (
            '<o:ExceptionReport xmlns:o="urn:o"><o:Exception exceptionCode="Busy">'
            "<o:ExceptionText>Try later</o:ExceptionText></o:Exception></o:ExceptionReport>",
            "Busy: Try later",
        ),
        (f"<WMTException>{'x' * 9000}</WMTException>", "x" * MAX_MESSAGE),
        ("<ExceptionReport></ExceptionReport>", "an exception report without a message"),
    ],
    ids=["WMS", "OWS", "long", "empty"],
)
def test_an_exception_report_carries_the_message(report, message):
    with pytest.raises(ExceptionReport) as refusal:
        read(report)
    assert str(refusal.value) == message


@pytest.mark.parametrize("whole", [WMS, WFS, WMS.replace("小麦", "&nbsp;<!-- </WMS_Capabilities> -->")], ids=range(3))
def test_no_truncated_document_passes(whole):
    data = whole.encode()
    assert names(read_service(data)) == ["a", "b"]
    for length in range(len(data)):
        with pytest.raises(NotAService):
            read_service(data[:length])


JUNK = st.binary(max_size=4) | st.sampled_from(
    [b"<", b"&", b'"', b"<Layer>", b"</Layer>", b"<!--", b"<![CDATA[", b"x:", b"e999", b"-", b"&#xD800;", b"\xe4"]
)


@given(st.sampled_from([WMS, WFS]), st.lists(st.tuples(st.integers(0, 800), st.integers(0, 9), JUNK), max_size=4))
def test_any_mutation_gives_a_sound_service_or_a_refusal(whole, edits):
    data = bytearray(whole.encode())
    for at, length, junk in edits:
        data[at : at + length] = junk
    with contextlib.suppress(NotAService):
        for each in read_service(bytes(data)).layers:
            assert each.name
            assert each.bbox is None or -90 <= each.bbox.south <= each.bbox.north <= 90


def test_an_abstract_of_11_mb_is_cut_short():
    service = read(wms(layer("a", f"<Abstract>{'x' * 11_000_000}</Abstract>") + layer("b")))
    assert (names(service), len(service.layers[0].abstract), service.warnings) == (["a", "b"], MAX_PROSE, ())


def test_a_document_of_200_000_lines_is_streamed(monkeypatch):
    monkeypatch.setattr(document, "MAX_NODES", 10_000)
    many = "".join(layer(f"n{n}", "<Style><Name>default</Name></Style>\n" * 20) for n in range(10_000))
    assert names(read(wms(layer(None, many)))) == [f"n{n}" for n in range(10_000)]


@pytest.mark.parametrize("flood", ["<a/>" * 600_000, "<a" + ' b=""' * 600_000 + "/>"], ids=["elements", "attributes"])
def test_too_many_nodes_are_too_large(flood):
    with pytest.raises(NotAService, match="too large"):
        read(wms(flood))


def test_too_many_layers_are_too_large(monkeypatch):
    monkeypatch.setattr(layers, "MAX_LAYERS", 2)
    with pytest.raises(NotAService, match="too large: over 2 layers"):
        read(WMS)


def test_warnings_are_bounded():
    service = read(wms(layer("a", "<MetadataURL/>") * (MAX_WARNINGS + 7)))
    assert service.warnings[MAX_WARNINGS:] == ("and 7 more",)
