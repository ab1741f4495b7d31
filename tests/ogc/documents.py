"""Small capabilities documents, built around whatever a test is about."""

import json

from geosearch.ogc.reader import read_service


def wms(layers="", version="1.3.0", service="<Title>Farm maps</Title>", request=""):
    root = "WMS_Capabilities" if version == "1.3.0" else "WMT_MS_Capabilities"
    namespace = 'xmlns="http://www.opengis.net/wms"' if version == "1.3.0" else ""
    return (
        f'<{root} version="{version}" {namespace} xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"<Service>{service}</Service><Capability><Request>{request}</Request>{layers}</Capability></{root}>"
    )


def wfs(body="", version="2.0.0"):
    return (
        f'<WFS_Capabilities version="{version}" xmlns="http://www.opengis.net/wfs" '
        f'xmlns:ows="http://www.opengis.net/ows" xmlns:xlink="http://www.w3.org/1999/xlink">{body}</WFS_Capabilities>'
    )


def layer(name, *parts):
    return f"<Layer>{f'<Name>{name}</Name>' if name else ''}{''.join(parts)}</Layer>"


def feature_type(name, *parts):
    return f"<FeatureTypeList><FeatureType><Name>{name}</Name>{''.join(parts)}</FeatureType></FeatureTypeList>"


def geographic(west, south, east, north):
    return (
        f"<EX_GeographicBoundingBox><westBoundLongitude>{west}</westBoundLongitude>"
        f"<eastBoundLongitude>{east}</eastBoundLongitude><southBoundLatitude>{south}</southBoundLatitude>"
        f"<northBoundLatitude>{north}</northBoundLatitude></EX_GeographicBoundingBox>"
    )


def box(start_tag, minx, miny, maxx, maxy):
    return f'<{start_tag} minx="{minx}" miny="{miny}" maxx="{maxx}" maxy="{maxy}"/>'


def wgs84(lower, upper):
    return (
        f"<ows:WGS84BoundingBox><ows:LowerCorner>{lower}</ows:LowerCorner>"
        f"<ows:UpperCorner>{upper}</ows:UpperCorner></ows:WGS84BoundingBox>"
    )


def read(document):
    return read_service(document.encode())


def names(service):
    return [each.name for each in service.layers]


def capabilities(protocol, body="", version="1.0.0"):
    return (
        f'<Capabilities version="{version}" xmlns="http://www.opengis.net/{protocol}/{version[:3]}" '
        f'xmlns:ows="http://www.opengis.net/ows/1.1" xmlns:xlink="http://www.w3.org/1999/xlink">{body}</Capabilities>'
    )


def identified(tag, name, *parts):
    return f"<{tag}>{f'<ows:Identifier>{name}</ows:Identifier>' if name else ''}{''.join(parts)}</{tag}>"


def native(crs, lower, upper):
    return wgs84(lower, upper).replace("WGS84BoundingBox>", f'BoundingBox crs="{crs}">', 1).replace("WGS84", "")


def operation(name, url):
    return (
        f'<ows:OperationsMetadata><ows:Operation name="{name}"><ows:DCP><ows:HTTP><ows:Get xlink:href="{url}"/>'
        "</ows:HTTP></ows:DCP></ows:Operation></ows:OperationsMetadata>"
    )


def extent(xmin, ymin, xmax, ymax, **reference):
    return {"xmin": xmin, "ymin": ymin, "xmax": xmax, "ymax": ymax, "spatialReference": reference}


def read_json(**members):
    return read(json.dumps(members))
