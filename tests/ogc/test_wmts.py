from datetime import UTC, datetime

import pytest

from geosearch.ogc.records import Layer, Service, ServiceType
from tests.ogc.documents import capabilities, identified, names, native, operation, read, wgs84

GRIDS = "".join(
    identified("TileMatrixSet", name, f"<ows:SupportedCRS>{crs}</ows:SupportedCRS>", identified("TileMatrix", "0"))
    for name, crs in [("web", "urn:ogc:def:crs:EPSG:6.18:3:3857"), ("flat", "urn:ogc:def:crs:OGC:1.3:CRS84")]
)


def wmts(*layers, about=""):
    return capabilities("wmts", f"{about}<Contents>{''.join(layers)}{GRIDS}</Contents>")


def tiled(*grids):
    return "".join(f"<TileMatrixSetLink><TileMatrixSet>{grid}</TileMatrixSet></TileMatrixSetLink>" for grid in grids)


def test_reads_a_whole_service():
    about = "<ows:ServiceIdentification><ows:Title>Tiles</ows:Title></ows:ServiceIdentification>"
    wheat = identified("Style", "default"), "<ows:Title>Wheat</ows:Title>", wgs84("5 45", "10 48"), tiled("web", "flat")
    layers = identified("Layer", "a", *wheat), identified("Layer", "b", "<Format>image/png</Format>", tiled("web", "?"))
    assert read(wmts(*layers, about=about + operation("GetTile", "http://maps.test/wmts?"))) == Service(
        type=ServiceType.WMTS,
        version="1.0.0",
        title="Tiles",
        crs=("EPSG:3857",),
        formats=("image/png",),
        advertised_url="http://maps.test/wmts?",
        layers=(Layer("a", "Wheat", bbox=(5, 45, 10, 48), crs=("CRS:84",)), Layer("b")),
    )


def test_a_rest_service_advertises_its_tile_template():
    addresses = (
        '<ResourceURL resourceType="FeatureInfo" template="/i"/><ResourceURL resourceType="tile" template="/t"/>'
    )
    assert read(wmts(identified("Layer", "a", addresses))).advertised_url == "/t"


def test_a_native_box_is_in_the_axis_order_of_its_crs():
    service = read(wmts(identified("Layer", "a", native("urn:ogc:def:crs:EPSG::4326", "45 5", "48 10"))))
    assert service.layers[0].bbox == (5, 45, 10, 48)


@pytest.mark.parametrize(("dimension", "start"), [("Time", datetime(2001, 1, 1, tzinfo=UTC)), ("elevation", None)])
def test_reads_the_time_dimension(dimension, start):
    values = identified("Dimension", dimension, "<Value>2002</Value><Value>2001</Value>")
    time = read(wmts(identified("Layer", "a", values))).layers[0].time
    assert (time and time.start) == start


def test_a_bad_layer_costs_only_itself():
    service = read(wmts(identified("Layer", None), identified("Layer", "b", "<ows:Title>R & D</ows:Title>")))
    assert names(service) == ["b"]
    assert service.warnings[-1] == "a layer without a name was left out"
