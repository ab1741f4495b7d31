"""Small capabilities documents, built around whatever a test is about."""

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
