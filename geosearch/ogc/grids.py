"""Chooses a tile of a grid that is likely to show something of a layer."""

import math
from typing import NamedTuple

from geosearch.ogc import mercator
from geosearch.ogc.boxes import width
from geosearch.ogc.crs import DEGREES, DEGREES_LATITUDE_FIRST
from geosearch.ogc.records import Box, Level


class Place(NamedTuple):
    level: str
    row: int
    column: int


class Grid(NamedTuple):
    crs: str
    levels: dict[str, Level]
    coarsest: Level | None

    def place(self, limited: Place | None, footprint: Box | None) -> Place | None:
        """`limited` is one within the limits that the layer states."""
        if limited and (level := self.levels.get(limited.level)):
            # Some servers state limits that run past the grid's edge.
            row = min(limited.row, level.rows - 1) if level.rows else limited.row
            column = min(limited.column, level.columns - 1) if level.columns else limited.column
            return Place(level.name, row, column)
        if not self.coarsest:
            return None
        return (footprint and _covering(self.crs, self.coarsest, footprint)) or Place(self.coarsest.name, 0, 0)


def _covering(crs: str, level: Level, footprint: Box) -> Place | None:
    """The tile under the footprint's middle."""
    x = (footprint.west + width(footprint) / 2 + 180) % 360 - 180
    y = (footprint.south + footprint.north) / 2
    pixel = level.pixel_metres
    if crs in mercator.NAMES:
        x, y = mercator.from_degrees(x, y)
    elif crs in DEGREES:
        pixel = math.degrees(pixel / mercator.EARTH_RADIUS)
    else:
        return None
    if len(level.corner) != 2 or not (pixel and level.tile_width and level.tile_height):
        return None
    corner = level.corner[::-1] if crs in DEGREES_LATITUDE_FIRST else level.corner
    # Servers get the axis order wrong, so the other is tried when the standard's misses the grid.
    for left, top in (corner, corner[::-1]):
        row, column = (top - y) / (pixel * level.tile_height), (x - left) / (pixel * level.tile_width)
        if 0 <= row < level.rows and 0 <= column < level.columns:
            return Place(level.name, int(row), int(column))
    return None
