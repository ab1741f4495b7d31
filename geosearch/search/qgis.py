"""A QGIS layer file, which adds one layer to a project when it is dropped on it."""

from typing import Literal, NamedTuple
from urllib.parse import quote

from geosearch.errors import NotFound
from geosearch.ogc.addresses import capabilities_request
from geosearch.ogc.records import ServiceType
from geosearch.search.endpoints import usable_address
from geosearch.search.features import Feature
from geosearch.search.markup import xml_templates
from geosearch.search.samples import arcgis_kind, below, picture_format
from geosearch.search.views import view_of

MEDIA_TYPE = "application/x-qgis-layer-definition"

_templates = xml_templates("geosearch.search")


class Source(NamedTuple):
    kind: Literal["raster", "vector"]
    provider: str
    uri: str


def layer_file(feature: Feature) -> str:
    return _templates.get_template("layer.qlr").render(id=feature.id, layer=feature.properties, source=_source(feature))


def _source(feature: Feature) -> Source:
    layer = feature.properties
    url, name = layer.service_url, layer.name
    match layer.service_type:
        case ServiceType.WMS:
            return _wms(feature)
        case ServiceType.WFS if _misleads(feature) and "|" not in name + url:
            # QGIS's own provider always follows the advertised address, and GDAL's never does.
            return Source("vector", "ogr", f"WFS:{url}|layername={name}")
        case ServiceType.WFS:
            return Source("vector", "WFS", _pairs(url=url, typename=name, version="auto", restrictToRequestBBOX="1"))
        case ServiceType.WMTS:
            # QGIS's own provider must be told a tile grid, and GDAL's chooses one.
            capabilities = feature.capabilities_url or capabilities_request(layer.service_type, url)
            unquoted = name.replace('"', "")
            return Source("raster", "gdal", f'WMTS:{capabilities.replace(",", "%2C")},layer="{unquoted}"')
        case ServiceType.WCS:
            ignoring = {"IgnoreGetMapUrl": "1"} if _misleads(feature) else {}
            return Source("raster", "wcs", _query(identifier=name, url=url, **ignoring))
        case ServiceType.OGCAPI:
            return Source("vector", "OAPIF", _pairs(url=url, typename=name, restrictToRequestBBOX="1"))
        case ServiceType.ARCGIS if arcgis_kind(url) == "featureserver":
            return Source("vector", "arcgisfeatureserver", _pairs(url=below(url, quote(name, safe=""))))
        case ServiceType.ARCGIS:
            id = "" if arcgis_kind(url) == "imageserver" else name
            return Source("raster", "arcgismapserver", _pairs(url=url, layer=id, format="PNG32"))
        case ServiceType.CSW:
            raise NotFound("a catalogue is no layer that QGIS can draw: add its address in MetaSearch")


def _wms(feature: Feature) -> Source:
    layer = feature.properties
    ignoring = {"IgnoreGetMapUrl": "1", "IgnoreGetFeatureInfoUrl": "1"} if _misleads(feature) else {}
    crs, format = view_of(feature.bbox, layer.crs).crs, picture_format(feature.formats)
    uri = _query(crs=crs, format=format, layers=layer.name, styles="", url=layer.service_url, **ignoring)
    return Source("raster", "wms", uri)


def _misleads(feature: Feature) -> bool:
    layer, advertised = feature.properties, feature.advertised_url
    return bool(advertised) and not usable_address(layer.service_type, layer.service_url, advertised)


def _query(**values: str) -> str:
    """QGIS decodes only some escapes here, so no more is escaped than must be."""
    escapes = str.maketrans({"&": "%26", "=": "%3D", "#": "%23"})
    return "&".join(f"{name}={value.translate(escapes)}" for name, value in values.items())


def _pairs(**values: str) -> str:
    escapes = str.maketrans({"\\": "\\\\", "'": "\\'"})
    return " ".join(f"{name}='{value.translate(escapes)}'" for name, value in values.items())
