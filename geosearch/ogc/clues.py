"""Signs that an address may be a map service. Only the server's answer settles it."""

import re
from typing import NamedTuple

from geosearch.ogc.addresses import parameters
from geosearch.ogc.records import ServiceType

WMS, WFS = ServiceType.WMS, ServiceType.WFS

_REQUESTS = {
    "getmap": WMS,
    "getlegendgraphic": WMS,
    "getfeatureinfo": WMS,
    "getfeature": WFS,
    "describefeaturetype": WFS,
}
_NAMED = re.compile(r"(?<![a-z])(wms|wfs)(?:server)?(?![a-z])|web ?(map|feature) ?service", re.IGNORECASE)
_BY_NAME = {"wms": WMS, "map": WMS, "wfs": WFS, "feature": WFS}
_ANY_TYPE = re.compile(r"(?<![a-z])(ows|ogc|mapserv|cubeserv|getcapabilities)(?![a-z])", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(s?html?|pdf|zip|docx?|xlsx?|png|jpe?g|gif|svg|css|js|xsd|dtd|txt|md|csv)$", re.IGNORECASE)


class Clue(NamedTuple):
    url: str
    type: ServiceType


def clue_in(url: str, label: str = "") -> Clue | None:
    """Return what to ask an address first, if it or the words that link to it speak of a service."""
    path, _, query = url.partition("?")
    if query and (type := _type_requested(parameters(url))):
        return Clue(url, type)
    if _DOCUMENT.search(path):
        return None
    last_segment = path.rstrip("/").rpartition("/")[2]
    if type := type_named(last_segment) or type_named(label):
        return Clue(url, type)
    return Clue(url, WMS) if _ANY_TYPE.search(f"{last_segment} {label}") else None


def other_types(url: str, asked: ServiceType) -> list[ServiceType]:
    """Return what else a live OGC endpoint may speak. One that is named after a protocol is left at that."""
    last_segment = url.partition("?")[0].rstrip("/").rpartition("/")[2]
    named = type_named(last_segment)
    return [type for type in ([named] if named else ServiceType) if type != asked]


def type_named(text: str) -> ServiceType | None:
    match = _NAMED.search(text)
    return _BY_NAME[(match[1] or match[2]).lower()] if match else None


def _type_requested(query: dict[str, str]) -> ServiceType | None:
    service, request = query.get("service", "").upper(), query.get("request", "").lower()
    if service in ServiceType.__members__:
        return ServiceType(service)
    if request == "getcapabilities" or query.get("map", "").endswith((".map", ".qgs", ".qgz")):
        return _REQUESTS.get(request, WMS)
    return _REQUESTS.get(request)
