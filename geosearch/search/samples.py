"""A small request that shows what a layer holds."""

import re
from collections.abc import Sequence
from urllib.parse import quote, urlsplit

from geosearch.ogc.addresses import capabilities_request, with_query
from geosearch.ogc.catalogues.csw import csw_records
from geosearch.ogc.records import ServiceType
from geosearch.search.endpoints import usable_address
from geosearch.search.features import Feature, Link
from geosearch.search.views import view_of
from geosearch.store.records import TileRecord
from geosearch.text.urls import absolute

_FEATURES = 10
_PICTURES = ("image/png", "image/jpeg", "image/gif", "png", "jpeg", "gif")
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def sample_request(feature: Feature) -> Link:
    layer = feature.properties
    match layer.service_type:
        case ServiceType.WMS:
            return _map(feature)
        case ServiceType.WFS:
            return _features(feature)
        case ServiceType.WCS:
            return _coverage(feature)
        case ServiceType.WMTS:
            if feature.tile and (address := _tile_address(feature, feature.tile)):
                return _sample(address, feature.tile.format, "A tile")
            url = feature.capabilities_url or capabilities_request(layer.service_type, layer.service_url)
            return _sample(url, "application/xml", "Its tile grids")
        case ServiceType.OGCAPI:
            return _collection(feature)
        case ServiceType.ARCGIS:
            return _arcgis(feature)
        case ServiceType.CSW:
            return _sample(csw_records(layer.service_url), "application/xml", "The first records")


def picture_format(offered: Sequence[str]) -> str:
    """One that a browser shows, if there is any."""
    by_name = {name.lower(): name for name in offered}
    pictures = (name for name in offered if name.lower().startswith("image/"))
    return next((by_name[name] for name in _PICTURES if name in by_name), None) or next(pictures, "image/png")


def below(url: str, path: str) -> str:
    """Extend an address's path, and keep its query."""
    base, _, query = url.partition("?")
    return with_query(f"{base.rstrip('/')}/{path}", query)


def _map(feature: Feature) -> Link:
    layer = feature.properties
    version = layer.service_version or "1.1.1"
    view, format = view_of(feature.bbox, layer.crs), picture_format(feature.formats)
    width, height = view.size
    in_crs_order = version >= "1.3"
    operation = "WMTVER=1.0.0&REQUEST=map" if version.startswith("1.0") else f"VERSION={_value(version)}&REQUEST=GetMap"
    query = (
        f"SERVICE=WMS&{operation}&LAYERS={_value(layer.name)}&STYLES=&{'CRS' if in_crs_order else 'SRS'}={view.crs}"
        f"&BBOX={view.bbox(in_crs_order)}&WIDTH={width}&HEIGHT={height}&FORMAT={_value(format)}"
    )
    return _sample(
        with_query(_endpoint(feature), query), format if "/" in format else f"image/{format.lower()}", "A map"
    )


def _features(feature: Feature) -> Link:
    layer = feature.properties
    version = layer.service_version or "1.1.0"
    names, count = ("TYPENAMES", "COUNT") if version >= "2" else ("TYPENAME", "MAXFEATURES")
    query = f"SERVICE=WFS&VERSION={_value(version)}&REQUEST=GetFeature&{names}={_value(layer.name)}&{count}={_FEATURES}"
    return _sample(with_query(_endpoint(feature), query), "application/gml+xml", "The first features")


def _coverage(feature: Feature) -> Link:
    """Only a coverage's description has the axes and formats that a request for its cells needs."""
    layer = feature.properties
    version = layer.service_version or "1.0.0"
    name = "COVERAGEID" if version >= "2" else "IDENTIFIERS" if version >= "1.1" else "COVERAGE"
    query = f"SERVICE=WCS&VERSION={_value(version)}&REQUEST=DescribeCoverage&{name}={_value(layer.name)}"
    return _sample(with_query(_endpoint(feature), query), "application/xml", "Its grid and bands")


def _tile_address(feature: Feature, tile: TileRecord) -> str | None:
    layer = feature.properties
    values = {
        "LAYER": layer.name,
        "STYLE": tile.style,
        "FORMAT": tile.format,
        "TILEMATRIXSET": tile.grid,
        "TILEMATRIX": tile.level,
        "TILEROW": str(tile.row),
        "TILECOL": str(tile.column),
    } | dict(tile.dimensions)
    filled = tile.template and _filled(tile.template, values)
    by_template = absolute(filled, layer.service_url) if filled else None
    if by_template and usable_address(layer.service_type, layer.service_url, by_template):
        return by_template
    answered = urlsplit(layer.service_url)
    is_file = answered.path.lower().endswith(".xml")
    if is_file and by_template:
        moved = urlsplit(by_template)._replace(scheme=answered.scheme, netloc=answered.netloc)
        return moved.geturl()
    # Without a GetTile operation, what a service advertises is a template.
    advertises_template = "{" in (feature.advertised_url or "")
    endpoint = layer.service_url if advertises_template else _endpoint(feature)
    if is_file and endpoint == layer.service_url:
        return None
    query = "&".join(f"{_value(name)}={_value(value)}" for name, value in values.items())
    return with_query(endpoint, f"SERVICE=WMTS&VERSION=1.0.0&REQUEST=GetTile&{query}")


def _filled(template: str, values: dict[str, str]) -> str | None:
    escaped = {name.lower(): quote(value, safe=":") for name, value in values.items()}
    if any(name.lower() not in escaped for name in _PLACEHOLDER.findall(template)):
        return None
    return _PLACEHOLDER.sub(lambda match: escaped[match[1].lower()], template)


def _collection(feature: Feature) -> Link:
    layer = feature.properties
    path = f"collections/{quote(layer.name, safe=':')}"
    if not _has_items(feature):
        return _sample(with_query(below(layer.service_url, path), "f=json"), "application/json", "Its description")
    url = with_query(below(layer.service_url, f"{path}/items"), f"f=json&limit={_FEATURES}")
    return _sample(url, "application/geo+json", "The first features")


def _has_items(collection: Feature) -> bool:
    return not collection.formats or any("geo+json" in name for name in collection.formats)


def arcgis_kind(url: str) -> str:
    return url.partition("?")[0].rstrip("/").rpartition("/")[2].lower()


def _arcgis(feature: Feature) -> Link:
    url, id = feature.properties.service_url, quote(feature.properties.name, safe="")
    kind = arcgis_kind(url)
    if kind == "featureserver":
        query = f"where=1%3D1&outFields=*&resultRecordCount={_FEATURES}&f=json"
        return _sample(with_query(below(url, f"{id}/query"), query), "application/json", "The first features")
    view = view_of(feature.bbox)
    width, height = view.size
    query = f"bbox={view.bbox()}&bboxSR=4326&size={width},{height}&format=png&f=image"
    if kind == "imageserver":
        return _sample(with_query(below(url, "exportImage"), query), "image/png", "A map")
    return _sample(with_query(below(url, "export"), f"layers=show:{id}&{query}"), "image/png", "A map")


def _endpoint(feature: Feature) -> str:
    layer = feature.properties
    return usable_address(layer.service_type, layer.service_url, feature.advertised_url) or layer.service_url


def _value(text: str) -> str:
    return quote(text, safe=":/")


def _sample(url: str, media_type: str, title: str) -> Link:
    return Link(rel="preview", href=url, type=media_type, title=title)
