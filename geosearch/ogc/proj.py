"""What PROJ knows of a CRS. Importing pyproj is slow and few results need it, so that is put off."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from geosearch.ogc.projection import Corners
from geosearch.ogc.records import Box

if TYPE_CHECKING:
    from pyproj import CRS, Transformer

WEB_MERCATOR = ("EPSG:3857", "EPSG:900913", "EPSG:102100")

_ALIASES = {"CRS:84": "OGC:CRS84", "CRS:83": "OGC:CRS83"} | dict.fromkeys(WEB_MERCATOR, "EPSG:3857")
_EQUATORIAL_RADIUS = 6_378_137


def wkt(name: str) -> str | None:
    crs = _crs(name)
    return crs.to_wkt() if crs else None


def is_northing_first(name: str) -> bool:
    crs = _crs(name)
    first_axis = crs.axis_info[0].name.lower() if crs else ""
    return "northing" in first_axis or "latitude" in first_axis


def corners_in(name: str, box: Box) -> Corners | None:
    """Easting first. None if the CRS is unknown or the box has no place in it."""
    from pyproj.exceptions import ProjError

    if not _crs(name):
        return None
    try:
        left, bottom, right, top = corners = _from_degrees(name).transform_bounds(*box)
    except ProjError:
        return None
    return corners if all(map(math.isfinite, corners)) and left < right and bottom < top else None


def in_degrees(name: str, xs: Sequence[float], ys: Sequence[float]) -> list[tuple[float, float]]:
    """Eastings and northings as longitudes and latitudes."""
    if name in WEB_MERCATOR:  # PROJ would bring the world's very edge back on the other side.
        radians = (
            (x / _EQUATORIAL_RADIUS, math.atan(math.sinh(max(-9, min(9, y / _EQUATORIAL_RADIUS)))))
            for x, y in zip(xs, ys, strict=True)
        )
        return [(math.degrees(longitude), math.degrees(latitude)) for longitude, latitude in radians]
    return list(zip(*_from_degrees(name).transform(xs, ys, direction="INVERSE"), strict=True))


def metres_per_unit(name: str) -> float | None:
    crs = _crs(name)
    return crs.axis_info[0].unit_conversion_factor * (_EQUATORIAL_RADIUS if crs.is_geographic else 1) if crs else None


@lru_cache(maxsize=256)
def _from_degrees(name: str) -> "Transformer":
    import pyproj
    import pyproj.network

    pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
    return pyproj.Transformer.from_crs("EPSG:4326", _crs(name), always_xy=True)


@lru_cache(maxsize=256)
def _crs(name: str) -> "CRS | None":
    import pyproj

    code = _ALIASES.get(name, name)
    # PROJ also takes definitions that name files.
    if not re.fullmatch(r"(EPSG|ESRI|IGNF|OGC):[A-Z0-9]+", code):
        return None
    try:
        crs = pyproj.CRS(code)
    except pyproj.exceptions.ProjError:
        return None
    return crs if crs.is_projected or crs.is_geographic else None
