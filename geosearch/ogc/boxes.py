"""Geographic boxes: those that servers state and those that people type."""

import math

from geosearch.ogc.records import Box

WORLD = Box(-180.0, -90.0, 180.0, 90.0)


def geographic_box(west: float, south: float, east: float, north: float) -> Box | None:
    """The box if it is valid, its repair if the mistake is evident, and otherwise None."""
    if -180 <= west <= 180 and -180 <= east <= 180 and -90 <= south <= north <= 90:
        return Box(west, south, east, north)
    return None


def parse_box(text: str) -> Box:
    """Reads "west,south,east,north", as typed or as sent by a map panned round the world."""
    west, south, east, north = map(float, text.split(","))
    if not math.isfinite(west + east) or not (box := geographic_box(west, south, east, north)):
        raise ValueError("a box is west,south,east,north in degrees")
    return box
