"""A service's address, as against the many requests that can be made of it."""

import re
from urllib.parse import unquote, unquote_plus

from geosearch.ogc.records import ServiceType
from geosearch.text.secrets import redact

_REQUEST_PARAMETERS = re.compile(
    r"""
    request | version | wmtver | acceptversions | acceptformats | sections | updatesequence | exceptions
    # Maps, legends and what is at a point
    | layers? | styles? | bbox | width | height | srs | crs | format | transparent | bgcolor | time | elevation
    | dim_\w+ | tiled | tilesorigin | dpi | map_resolution | format_options | legend_options | scale | rule | sld\w*
    | query_layers | info_format | feature_count | [xyij]
    # Features
    | typenames? | outputformat | srsname | maxfeatures | count | startindex | resulttype | propertyname | sortby
    | (cql_)?filter | featureid | resourceid | storedquery_id
    # Tiles, coverages and records
    | tilematrix(set)? | tilerow | tilecol | coverage(id)? | subset | outputschema | elementsetname | startposition
    | maxrecords | constraint\w*
    # Sessions, tracking and cache busting
    | (j|php|asp)?sess(ion)?_?id\w* | cfid | cftoken | utm_\w+ | _ | _olsalt | _dc
    """,
    re.VERBOSE,
)
_PROTOCOLS = re.compile(r"wms|wfs|wcs|wmts|csw|wps|sos|ows|")
_PATH_SESSION = re.compile(r";jsessionid=[^/]*|/\(S\(\w+\)\)", re.IGNORECASE)

# What follows the service's own path is a layer or an operation, unless it is an OGC service in its own right.
ARCGIS_SERVICE = re.compile(
    r"(?=.*/services/)(.*?/(?:Map|Feature|Image)Server)(?!.*/(?:WMTS|W[MFC]SServer))(?:/|$)", re.IGNORECASE
)
_OGC_API_RESOURCE = re.compile(r"/collections(?:/.*)?$")


def parameters(url: str) -> dict[str, str]:
    """Return an address's query by lower-case name, as OGC servers read it."""
    return dict(_decode(pair) for pair in _pairs(url))


def service_address(type: ServiceType, url: str) -> str:
    """Drop what belongs to one request or session, and keep all else: `map=` and its kind tell services apart."""
    path = _PATH_SESSION.sub("", url.partition("?")[0])
    if type not in (ServiceType.ARCGIS, ServiceType.OGCAPI):
        kept = (pair for pair in _pairs(url) if not _belongs_to_request(*_decode(pair)))
        return with_query(path, "&".join(dict.fromkeys(kept)))
    # These are told apart by their paths. All that matters in a query is a key.
    if type == ServiceType.OGCAPI:
        path = _landing_page(path)
    elif service := ARCGIS_SERVICE.match(path):
        path = service[1]
    return with_query(path, keys_of(url))


def keys_of(url: str) -> str:
    """Return the part of an address's query that holds passwords and keys."""
    return "&".join(dict.fromkeys(pair for pair in _pairs(url) if not redact(f"?{pair}")))


def normal_form(type: ServiceType, url: str) -> str:
    """Return one text for all spellings of a service's address. It is for comparing, not for fetching."""
    address = service_address(type, url)
    path, query = address.partition("?")[0], sorted(parameters(address).items())
    if "/mapserver" in path.lower() or type == ServiceType.ARCGIS:  # ArcGIS ignores case
        path = path.lower()
    scheme, _, rest = unquote(path).partition("://")
    return with_query(f"{scheme}://{re.sub('/+', '/', rest).rstrip('/')}", "&".join(map("=".join, query)))


def identity(type: ServiceType, url: str) -> str:
    """Return what makes a service the one it is, whatever the scheme and the key that it is reached with."""
    return f"{type} {normal_form(type, redact(url)).partition('://')[2]}"


def capabilities_request(type: ServiceType, url: str) -> str:
    address = service_address(type, url)
    if type in (ServiceType.ARCGIS, ServiceType.OGCAPI):
        return with_query(address, "f=json")
    if type == ServiceType.WMTS and address.partition("?")[0].lower().endswith(".xml"):
        return address
    return with_query(address, f"SERVICE={type}&REQUEST=GetCapabilities")


def asks_for_capabilities(url: str) -> bool:
    return parameters(url).get("request", "").lower() in ("getcapabilities", "capabilities")


def with_query(url: str, query: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{query}" if query else url


def _landing_page(url: str) -> str:
    *origin, path = url.split("/", 3)
    return "/".join([*origin, _OGC_API_RESOURCE.sub("", f"/{path}", count=1).strip("/")])


def _pairs(url: str) -> list[str]:
    # Links are often escaped twice, or built by adding "?…" to an address that already had a query.
    pairs = re.split(
        r"&(?:amp;)*|\?(?=(?:service|request|version)=|[?&]|$)", url.partition("?")[2], flags=re.IGNORECASE
    )
    return [pair for pair in pairs if pair]


def _decode(pair: str) -> tuple[str, str]:
    name, _, value = pair.partition("=")
    return unquote_plus(name).strip().lower(), unquote_plus(value).strip()


def _belongs_to_request(name: str, value: str) -> bool:
    if name == "service":  # some gateways use it to name the service, not the protocol
        return bool(_PROTOCOLS.fullmatch(value.lower()))
    return bool(_REQUEST_PARAMETERS.fullmatch(name))
