"""Results as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

from geosearch.search.features import Feature

_PROPERTIES = (
    *("title", "name", "service_type", "service_url", "service_title", "provider", "health", "needs_key"),
    *("abstract", "keywords", "crs", "time_start", "time_end", "service_id", "more_in_service"),
)
_SIDES = ("west", "south", "east", "north")
_LINKS = {"describedby": "capabilities", "preview": "sample", "enclosure": "qgis_layer_file"}

_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u200b\ufeff]+")
# Where the comma is the decimal mark, Excel starts a new cell at each semicolon.
_BEFORE_FORMULA = re.compile(r'(?:^|(?<=;))(?=[ "]*[-+=@－＋＝＠])')


def as_csv(features: Iterable[Feature]) -> bytes:
    """In UTF-8 with a byte order mark, without which Excel reads it in the local code page."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["id", *_PROPERTIES, *_SIDES, *_LINKS.values()])
    for feature in features:
        properties = feature.properties.model_dump(mode="json")
        links = {link.rel: link.href for link in feature.links}
        values = feature.id, *map(properties.get, _PROPERTIES), *(feature.bbox or [None] * 4), *map(links.get, _LINKS)
        writer.writerow(map(_cell, values))
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = ", ".join(value)
    return _BEFORE_FORMULA.sub("'", _BLANKS.sub(" ", value).strip()) if isinstance(value, str) else value
