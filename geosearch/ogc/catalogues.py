"""Pages through lists of services: CSW, OGC API - Records, CKAN and ArcGIS directories.

The services on a page are found as in any other document. This finds the pages that come after it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from geosearch.ogc.addresses import keys_of, parameters, service_address, with_query
from geosearch.ogc.clues import Clue
from geosearch.ogc.elements import Element, local_name
from geosearch.ogc.pointers import in_json, in_xml
from geosearch.ogc.records import ServiceType
from geosearch.text.urls import absolute

PAGE_SIZE = 100

_CKAN_API = re.compile(r"(.*?)/api(?:/3/?$|(?:/3)?/action(?:/(?:package_list|status_show|site_read)?)?$)")
_ARCGIS_DIRECTORY = re.compile(r"(.*/rest/services)(/[^/]+)?/?$", re.IGNORECASE)
_ARCGIS_TYPES = ("MapServer", "FeatureServer", "ImageServer")


@dataclass(frozen=True)
class Listing:
    """One page of a catalogue."""

    next: str | None = None
    # What tells this page's records from another's. A server that ignores our paging repeats them.
    records: tuple[str, ...] = ()
    # Lists within this one, such as folders.
    parts: list[str] = field(default_factory=list)
    clues: list[Clue] = field(default_factory=list)


def catalogue_at(url: str) -> str | None:
    """Return the first page to ask for, if an address is that of a CKAN API or an ArcGIS directory."""
    path = url.partition("?")[0]
    if ckan := _CKAN_API.match(path):
        return ckan_search(ckan[1])
    return with_query(with_query(path.rstrip("/"), "f=json"), keys_of(url)) if _ARCGIS_DIRECTORY.match(path) else None


def ckan_search(root: str) -> str:
    return f"{root}/api/3/action/package_search?rows={PAGE_SIZE}&sort=name+asc&start=0"


def csw_records(url: str, version: str = "2.0.2") -> str:
    namespace = f"http://www.opengis.net/cat/csw/{'3.0' if version.startswith('3') else '2.0.2'}"
    request = {
        "service": "CSW",
        "version": version,
        "request": "GetRecords",
        "typeNames": "csw:Record",
        "outputSchema": namespace,
        "resultType": "results",
        "elementSetName": "full",
        "constraintLanguage": "CQL_TEXT",  # GeoNetwork wants it even with no constraint
        "maxRecords": PAGE_SIZE,
        "startPosition": 1,
    }
    return with_query(service_address(ServiceType.CSW, url), urlencode(request, safe=":/"))


def read_listing(url: str, text: str) -> Listing | None:
    if "SearchResults" in text[:10_000] and (root := in_xml.parse(text)) is not None:
        results = next(root.iterchildren("{*}SearchResults"), None)
        return None if results is None else _csw(url, results)
    document = in_json.parse(text)
    if not isinstance(document, dict):
        return None
    if isinstance(result := document.get("result"), dict) and "results" in result:
        return _ckan(url, result)
    if "services" in document and (directory := _ARCGIS_DIRECTORY.match(url.partition("?")[0])):
        return _arcgis(directory[1], keys_of(url), document)
    if document.get("type") == "FeatureCollection" and all(map(_is_record, _objects(document, "features"))):
        return Listing(link(url, document, "next"), _identifiers(_objects(document, "features")))
    return None


def record_lists(url: str, collections: Any) -> Iterator[str]:
    """Yield the first page of each collection of records in an OGC API's list of collections."""
    for collection in _objects(collections, "collections"):
        if collection.get("itemType") == "record":
            id = quote(str(collection.get("id")), safe=":", errors="replace")
            items = f"{url.partition('?')[0].rstrip('/')}/{id}/items?f=json&limit={PAGE_SIZE}"
            yield with_query(items, keys_of(url))


def link(url: str, document: Any, relation: str) -> str | None:
    """Return an OGC API document's link with this relation, in JSON if there is a choice."""
    links = [each for each in _objects(document, "links") if each.get("rel") == relation and each.get("href")]
    best = max(links, key=lambda each: "json" in str(each.get("type")), default=None)
    if not best or not (target := absolute(str(best["href"]), url)):
        return None
    # Behind a proxy, servers link to their own inner address. The path that answered is the one that works.
    path, _, query = target.partition("?")
    answered = url.partition("?")[0]
    if path.rstrip("/").rpartition("/")[2] == answered.rstrip("/").rpartition("/")[2]:
        return with_query(with_query(answered, query), "" if keys_of(target) else keys_of(url))
    return target


def _csw(url: str, results: Element) -> Listing:
    records = [record for record in results if isinstance(record.tag, str)]
    start = _number(parameters(url).get("startposition")) or 1
    # nextRecord is right where records were left out of the page, and is often wrong otherwise.
    following = max(_number(results.get("nextRecord")), start + len(records))
    if following == start:
        following += _number(parameters(url).get("maxrecords")) or 10
    more = following <= _number(results.get("numberOfRecordsMatched") or results.get("nextRecord"))
    identifiers = tuple(" ".join(record.itertext())[:500] or local_name(record) for record in records)
    return Listing(_at(url, "startPosition", following) if more else None, identifiers)


def _ckan(url: str, result: dict[str, Any]) -> Listing:
    datasets, asked = _objects(result, "results"), parameters(url)
    following = _number(asked.get("start")) + (len(datasets) or _number(asked.get("rows")) or 10)
    return Listing(
        _at(url, "start", following) if following < _number(result.get("count")) else None, _identifiers(datasets)
    )


def _arcgis(root: str, keys: str, directory: dict[str, Any]) -> Listing:
    def under_root(*names: object) -> str:
        return with_query("/".join([root, *(quote(str(name), errors="replace") for name in names)]), keys)

    folders = directory.get("folders")
    return Listing(
        parts=[with_query(under_root(name), "f=json") for name in folders] if isinstance(folders, list) else [],
        clues=[
            Clue(under_root(service.get("name"), service["type"]), ServiceType.ARCGIS)
            for service in _objects(directory, "services")
            if service.get("type") in _ARCGIS_TYPES
        ],
    )


def _is_record(feature: dict[str, Any]) -> bool:
    """Plain features are data, of which there may be millions."""
    properties = feature.get("properties")
    described = isinstance(properties, dict) and "title" in properties
    return described and ("links" in feature or "conformsTo" in feature or "time" in feature)


def _objects(document: Any, key: str) -> list[dict[str, Any]]:
    members = document.get(key) if isinstance(document, dict) else None
    return [member for member in members if isinstance(member, dict)] if isinstance(members, list) else []


def _identifiers(records: list[dict[str, Any]]) -> tuple[str, ...]:
    return tuple(ascii(record.get("id") or record)[:500] for record in records)


def _number(value: object) -> int:
    return int(str(value)) if re.fullmatch(r"[0-9]{1,12}", str(value)) else 0


def _at(url: str, name: str, position: int) -> str:
    path, _, query = url.partition("?")
    others = [pair for pair in query.split("&") if pair and pair.partition("=")[0].lower() != name.lower()]
    return with_query(path, "&".join([*others, f"{name}={position}"]))
