"""Small capabilities documents, for tests of what happens around them."""

from xml.sax.saxutils import escape

EXCEPTION = "<ServiceExceptionReport><ServiceException>Unknown request</ServiceException></ServiceExceptionReport>"
HENAN = (110.3, 31.4, 116.6, 36.4)


def wms(title="Crops", advertised="", **layers):
    listed = "".join(
        f"<Layer><Name>{name}</Name><Title>{name.title()}</Title>"
        f'<LatLonBoundingBox minx="{w}" miny="{s}" maxx="{e}" maxy="{n}"/></Layer>'
        for name, (w, s, e, n) in (layers or {"wheat": HENAN}).items()
    )
    return (
        '<WMT_MS_Capabilities version="1.1.1" xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"<Service><Title>{escape(title)}</Title></Service><Capability><Request><GetMap><Format>image/png</Format>"
        f'<DCPType><HTTP><Get><OnlineResource xlink:href="{escape(advertised)}"/></Get></HTTP></DCPType>'
        f"</GetMap></Request><Layer><SRS>EPSG:4326</SRS>{listed}</Layer></Capability></WMT_MS_Capabilities>"
    )


def wfs(title="Fields", **layers):
    listed = "".join(
        f"<FeatureType><Name>{name}</Name><Title>{name.title()}</Title><DefaultSRS>EPSG:4326</DefaultSRS>"
        f"<WGS84BoundingBox><LowerCorner>{w} {s}</LowerCorner><UpperCorner>{e} {n}</UpperCorner></WGS84BoundingBox>"
        "</FeatureType>"
        for name, (w, s, e, n) in (layers or {"parcels": HENAN}).items()
    )
    return (
        f'<WFS_Capabilities version="1.1.0"><ServiceIdentification><Title>{escape(title)}</Title>'
        f"</ServiceIdentification><FeatureTypeList>{listed}</FeatureTypeList></WFS_Capabilities>"
    )
