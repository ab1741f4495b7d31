"""A picture's worth of a layer, in a CRS that the layer offers."""

from collections.abc import Sequence
from typing import NamedTuple

from geosearch.ogc import mercator, proj
from geosearch.ogc.boxes import WORLD
from geosearch.ogc.crs import DEGREES, DEGREES_LATITUDE_FIRST
from geosearch.ogc.projection import Corners
from geosearch.ogc.records import Box

_SHORTEST_SIDE = 32
_LEAST_DEGREES = 0.001


class View(NamedTuple):
    crs: str
    # Easting first.
    corners: Corners
    # Whether the CRS defines its axes the other way round.
    northing_first: bool

    def size(self, longer_side: int) -> tuple[int, int]:
        left, bottom, right, top = self.corners
        scale = longer_side / max(right - left, top - bottom)
        return max(_SHORTEST_SIDE, round((right - left) * scale)), max(_SHORTEST_SIDE, round((top - bottom) * scale))

    def bbox(self, in_crs_order: bool = False) -> str:
        left, bottom, right, top = self.corners
        corners = (bottom, left, top, right) if in_crs_order and self.northing_first else self.corners
        return ",".join(f"{number:.10g}" for number in corners)


def view_of(footprint: Corners | None, offered: Sequence[str] = ()) -> View:
    """In degrees where they are offered, or where nothing that is offered can be used."""
    box = drawable(Box(*footprint) if footprint else WORLD)
    for crs in ("EPSG:4326", *offered):
        if crs in DEGREES and crs in offered:
            return View(crs, box, northing_first=crs in DEGREES_LATITUDE_FIRST)
    for crs in offered:
        if crs in mercator.NAMES and box.south < mercator.LAST_LATITUDE and box.north > -mercator.LAST_LATITUDE:
            corners = *mercator.from_degrees(box.west, box.south), *mercator.from_degrees(box.east, box.north)
            return View(crs, corners, northing_first=False)
    projected = (_projected(box, crs) for crs in offered)
    return next(filter(None, projected), View("EPSG:4326", box, northing_first=True))


def drawable(box: Box) -> Box:
    """A map request can't cross 180°, and needs some width and height."""
    west, south, east, north = box
    if west > east:
        west, east = (west, 180) if 180 - west >= east + 180 else (-180, east)
    if east - west < _LEAST_DEGREES:
        west, east = max(-180, west - _LEAST_DEGREES), min(180, east + _LEAST_DEGREES)
    if north - south < _LEAST_DEGREES:
        south, north = max(-90, south - _LEAST_DEGREES), min(90, north + _LEAST_DEGREES)
    return Box(west, south, east, north)


def _projected(box: Box, crs: str) -> View | None:
    corners = proj.corners_in(crs, box)
    return corners and View(crs, corners, proj.is_northing_first(crs))
