"""A QGIS layer file, which adds one layer to a project when it is dropped on it."""

from typing import Literal, NamedTuple
from urllib.parse import quote

from geosearch.errors import NotFound
from geosearch.ogc import proj
from geosearch.ogc.addresses import with_query
from geosearch.ogc.endpoints import usable_address
from geosearch.ogc.records import ServiceType
from geosearch.ogc.samples import arcgis_kind, below, picture_format
from geosearch.ogc.views import view_of
from geosearch.search.features import Feature
from geosearch.text.markup import xml_templates

MEDIA_TYPE = "application/x-qgis-layer-definition"

_LEFT_AS_IS = "%:/?@!$'()*+,;[]"

_templates = xml_templates("geosearch.search")


class Source(NamedTuple):
    kind: Literal["raster", "vector"]
    provider: str
    uri: str
    # QGIS takes it from the file alone, whatever the service says.
    crs: str | None


def layer_file(feature: Feature) -> str:
    source = _source(feature)
    # With only its code, QGIS shows the CRS but can't reproject from it.
    wkt = source.crs and proj.wkt(source.crs)
    return _templates.get_template("layer.qlr").render(id=feature.id, layer=feature.properties, source=source, wkt=wkt)


def _source(feature: Feature) -> Source:
    layer = feature.properties
    match layer.service_type:
        case ServiceType.WMS:
            return _wms(feature)
        case ServiceType.WFS:
            return _wfs(feature)
        case ServiceType.WMTS:
            return _wmts(feature)
        case ServiceType.WCS:
            return _wcs(feature)
        case ServiceType.OGCAPI:
            uri = _pairs(url=layer.service_url, typename=layer.name, restrictToRequestBBOX="1")
            return Source("vector", "OAPIF", uri, "EPSG:4326")
        case ServiceType.ARCGIS:
            return _arcgis(feature)
        case ServiceType.CSW:
            raise NotFound("a catalogue is no layer that QGIS can draw: add its address in MetaSearch")


def _wms(feature: Feature) -> Source:
    layer = feature.properties
    ignoring = {"IgnoreGetMapUrl": "1", "IgnoreGetFeatureInfoUrl": "1"} if _misleads(feature) else {}
    crs, format = view_of(feature.bbox, layer.crs).crs, picture_format(feature.formats)
    uri = _query(crs=crs, format=format, layers=layer.name, styles="", url=layer.service_url, **ignoring)
    return Source("raster", "wms", uri, crs)


def _wfs(feature: Feature) -> Source:
    layer = feature.properties
    url, name = layer.service_url, layer.name
    crs = next((crs for crs in layer.crs if crs.startswith("EPSG:")), "EPSG:4326")
    if _misleads(feature) and "|" not in name + url:
        # QGIS's own provider always follows the advertised address, and GDAL's never does.
        choice = f"SRSNAME=urn:ogc:def:crs:{crs.replace(':', '::')}" if len(layer.crs) > 1 else ""
        return Source("vector", "ogr", f"WFS:{with_query(url, choice)}|layername={name}", crs)
    uri = _pairs(url=url, typename=name, srsname=crs, version="auto", restrictToRequestBBOX="1")
    return Source("vector", "WFS", uri, crs)


def _wmts(feature: Feature) -> Source:
    """Unless GDAL is told a tile grid it chooses one, and then of several CRSs we can't say which."""
    layer = feature.properties
    url, name = feature.capabilities_url.replace(",", "%2C"), layer.name.replace('"', "")
    uri = f'WMTS:{url},layer="{name}"'
    if tile := feature.tile:
        grid = tile.grid.replace('"', "")
        return Source("raster", "gdal", f'{uri},tilematrixset="{grid}"', tile.crs)
    return Source("raster", "gdal", uri, layer.crs[0] if len(layer.crs) == 1 else None)


def _wcs(feature: Feature) -> Source:
    layer = feature.properties
    ignoring = {"IgnoreGetMapUrl": "1"} if _misleads(feature) else {}
    crs = view_of(feature.bbox, layer.crs).crs
    return Source("raster", "wcs", _query(crs=crs, identifier=layer.name, url=layer.service_url, **ignoring), crs)


def _arcgis(feature: Feature) -> Source:
    layer = feature.properties
    url, kind, crs = layer.service_url, arcgis_kind(layer.service_url), next(iter(layer.crs), None)
    if kind == "featureserver":
        return Source("vector", "arcgisfeatureserver", _pairs(url=below(url, quote(layer.name, safe=""))), crs)
    uri = _pairs(url=url, layer="" if kind == "imageserver" else layer.name, format="PNG32")
    return Source("raster", "arcgismapserver", uri, crs)


def _misleads(feature: Feature) -> bool:
    layer, advertised = feature.properties, feature.advertised_url
    return bool(advertised) and not usable_address(layer.service_type, layer.service_url, advertised)


def _query(**values: str) -> str:
    """QGIS decodes only some escapes here, so no more is escaped than must be."""
    return "&".join(f"{name}={quote(value, safe=_LEFT_AS_IS)}" for name, value in values.items())


def _pairs(**values: str) -> str:
    escapes = str.maketrans({"\\": "\\\\", "'": "\\'"})
    return " ".join(f"{name}='{value.translate(escapes)}'" for name, value in values.items())
