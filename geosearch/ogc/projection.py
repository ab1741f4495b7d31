"""Turns a box in a layer's own CRS into degrees."""

import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from geosearch.ogc.boxes import WORLD, geographic_box, overlap
from geosearch.ogc.records import Box

if TYPE_CHECKING:
    from pyproj import Transformer

Corners = tuple[float, float, float, float]

# Datums that differ from WGS 84 by metres at most, so that a footprint needs no transformation.
DEGREES = {"CRS:84", "CRS:83", "EPSG:4326", "EPSG:4258", "EPSG:4269", "EPSG:4283", "EPSG:4490"}
# Esri's codes begin where EPSG's end.
LAST_EPSG_CODE = 32767
# Data does stray outside the area that its CRS is meant for, but not by more degrees than this.
_STRAY = 10.0
_WEB_MERCATOR_ALIASES = {"900913", "102100", "102113", "3785"}
# WKT as Esri writes it, with none of the ways to embed a PROJ string or name a grid.
_PLAIN_WKT = re.compile(r"(?:PROJCS|GEOGCS)\[(?!(?is:.*(?:EXTENSION|PARAMETERFILE)))[^={]{1,4000}")


class NativeBox(NamedTuple):
    # A name such as "EPSG:3857", or WKT.
    crs: str
    corners: Corners
    # Whether the axes come as the CRS defines them, which may be northing first, or always easting first.
    in_crs_order: bool


class _Projection(NamedTuple):
    to_degrees: "Transformer"
    northing_first: bool
    angular: bool
    area_of_use: Box


def in_degrees(native: NativeBox) -> Box | None:
    """None if the CRS is unknown, or the numbers make no sense in it."""
    if native.crs in DEGREES:
        latitude_first = native.in_crs_order and native.crs.startswith("EPSG:")
        return geographic_box(*(_swapped(native.corners) if latitude_first else native.corners))
    projection = _projection(native.crs)
    if projection is None:
        return None
    if not projection.angular and all(abs(number) <= 360 for number in native.corners):
        return None  # Degrees under the wrong label, which would land on the projection's origin.
    readings = [native.corners]
    if projection.northing_first:
        # Servers get this wrong both ways, so the other order is tried when the standard's lands nowhere sensible.
        readings.insert(0 if native.in_crs_order else 1, _swapped(native.corners))
    for corners in readings:
        box = _transform(projection, corners)
        if box and overlap(box, projection.area_of_use, _STRAY):
            return box
    return None


def _swapped(corners: Corners) -> Corners:
    return corners[1], corners[0], corners[3], corners[2]


def _transform(projection: _Projection, corners: Corners) -> Box | None:
    from pyproj.exceptions import ProjError

    left, bottom, right, top = corners
    # No projection reaches this far, in metres or in feet.
    if left > right or bottom > top or max(map(abs, corners)) > 1e8:
        return None
    try:
        bounds = projection.to_degrees.transform_bounds(left, bottom, right, top)
    except ProjError:
        return None
    box = geographic_box(*bounds) if all(map(math.isfinite, bounds)) else None
    if box and _goes_round_the_world(projection, right - left):
        return box._replace(west=WORLD.west, east=WORLD.east)
    return box


def _goes_round_the_world(projection: _Projection, width: float) -> bool:
    """Edges just beyond ±180° come back wrapped, and would pass for a sliver."""
    return projection.area_of_use.east - projection.area_of_use.west == 360 and width >= 40_075_016


@lru_cache(maxsize=256)
def _projection(name: str) -> _Projection | None:
    definition = _definition(name)
    if definition is None:
        return None

    # Importing pyproj takes longer than reading most documents, and few of them need it.
    import pyproj
    import pyproj.network

    pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
    try:
        crs = pyproj.CRS(definition)
        if not (crs.is_projected or crs.is_geographic):
            return None
        transformer = pyproj.Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    except pyproj.exceptions.ProjError:
        return None
    first_axis = crs.axis_info[0].name.lower()
    return _Projection(
        transformer,
        northing_first="northing" in first_axis or "latitude" in first_axis,
        angular=crs.is_geographic,
        area_of_use=Box(*crs.area_of_use.bounds) if crs.area_of_use else WORLD,
    )


def _definition(name: str) -> str | None:
    """PROJ also takes definitions that name files, so it is only ever given a code or plain WKT."""
    if _PLAIN_WKT.fullmatch(name):
        return name
    authority, _, code = name.partition(":")
    if authority not in ("EPSG", "ESRI", "IGNF") or not (code.isascii() and code.isalnum()):
        return None
    if code in _WEB_MERCATOR_ALIASES:
        return "EPSG:3857"
    if authority == "EPSG" and code.isdigit() and int(code) > LAST_EPSG_CODE:
        return f"ESRI:{code}"  # Servers label Esri's codes as EPSG.
    return name
