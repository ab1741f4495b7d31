"""The pictures that show a layer in a map's window, each with where on earth it lies. The browser fetches them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from geosearch.ogc import mercator, proj
from geosearch.ogc.arcgis import TILES_ONLY
from geosearch.ogc.boxes import WORLD, shared_part
from geosearch.ogc.crs import DEGREES
from geosearch.ogc.projection import Corners
from geosearch.ogc.records import Box, Level, ServiceType
from geosearch.ogc.samples import Sampler, arcgis_kind
from geosearch.ogc.views import drawable, view_of

_MOST_TILES = 36
# A picture is bent to the map's projection in this many strips.
_STRIPS = 32


class Picture(NamedTuple):
    url: str
    # From top to bottom at even steps: the longitude and latitude of its left edge, then of its right.
    edges: list[tuple[float, float, float, float]]


def can_preview(sampler: Sampler) -> bool:
    if sampler.service.type == ServiceType.ARCGIS:
        return arcgis_kind(sampler.address) != "featureserver" and TILES_ONLY not in sampler.service.formats
    return sampler.service.type == ServiceType.WMS or bool(sampler.layer.tile)


def pictures(sampler: Sampler, levels: Sequence[Level], window: Box, pixels: int) -> list[Picture]:
    """`pixels` is the length of the window's longer side."""
    if not (box := shared_part(window, sampler.layer.bbox or WORLD)):
        return []
    box, whole = drawable(box), drawable(window)
    share = max(box.east - box.west, box.north - box.south) / max(whole.east - whole.west, whole.north - whole.south)
    sampler = replace(sampler, extent=box, pixels=round(pixels * min(1, share)), transparent=True)
    if sampler.layer.tile:
        found = _tiles(sampler, levels)
    else:
        found = [_picture(sampler.request().url, sampler.view.crs, sampler.view.corners)]
    return [picture for picture in found if all(math.isfinite(number) for edge in picture.edges for number in edge)]


def _tiles(sampler: Sampler, levels: Sequence[Level]) -> list[Picture]:
    """Those of the level that is nearest to the window's scale."""
    tile = sampler.layer.tile
    assert tile
    view = view_of(sampler.extent, [tile.crs])
    unit = proj.metres_per_unit("EPSG:4326" if tile.crs in DEGREES else tile.crs)
    usable = [level for level in levels if len(level.corner) == 2 and min(level.pixel_metres, *level[3:]) > 0]
    if view.crs != tile.crs or not unit or not usable:
        return []
    left, bottom, right, top = view.corners
    wanted = max(right - left, top - bottom) / max(1, sampler.pixels) * unit
    level = min(usable, key=lambda level: abs(math.log(level.pixel_metres / wanted)))
    width, height = (level.pixel_metres / unit * pixels for pixels in (level.tile_width, level.tile_height))
    # Servers get the axis order wrong, so the other is tried when the standard's misses the grid.
    corner = level.corner[::-1] if view.northing_first else level.corner
    for x, y in (corner, corner[::-1]):
        columns = _between((left - x) / width, (right - x) / width, level.columns)
        rows = _between((y - top) / height, (y - bottom) / height, level.rows)
        if 0 < len(rows) * len(columns) <= _MOST_TILES:
            return [
                _picture(
                    url,
                    tile.crs,
                    (x + column * width, y - (row + 1) * height, x + (column + 1) * width, y - row * height),
                )
                for row in rows
                for column in columns
                if (url := sampler.tile_address(replace(tile, level=level.name, row=row, column=column)))
            ]
    return []


def _between(first: float, last: float, count: int) -> range:
    return range(math.floor(min(count, max(0, first))), math.ceil(max(0, min(count, last))))


def _picture(url: str, crs: str, corners: Corners) -> Picture:
    left, bottom, right, top = corners
    strips = 1 if crs in mercator.NAMES else _STRIPS
    ys = [top + (bottom - top) * step / strips for step in range(strips + 1)]
    lefts, rights = (
        [(x, y) for y in ys] if crs in DEGREES else proj.in_degrees(crs, [x] * len(ys), ys) for x in (left, right)
    )
    return Picture(url, [(*one, *other) for one, other in zip(lefts, rights, strict=True)])
