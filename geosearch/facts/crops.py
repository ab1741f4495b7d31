"""The crops, their names and their limits."""

import tomllib
from importlib.resources import files
from typing import NamedTuple


class Crop(NamedTuple):
    chinese: str
    top_yield: float
    top_output: float
    english: str = ""
    bushel: float | None = None
    total: bool = False


_WRITTEN = tomllib.loads(files("geosearch.facts").joinpath("crops.toml").read_text("utf-8"))

CROPS = {name: Crop(**fields) for name, fields in _WRITTEN.items()}
TOTALS = frozenset(name for name, crop in CROPS.items() if crop.total)
CROP_NAMES = {
    alias: name
    for name, crop in CROPS.items()
    for alias in (name, *crop.english.split(", "), *crop.chinese.split())
    if alias
}


def crop_named(name: str) -> str | None:
    """Return "maize" for corn, 玉米 or Maize."""
    return CROP_NAMES.get(" ".join(name.lower().split()))


def crop_label(crop: str, language: str) -> str:
    return CROPS[crop].chinese.split()[0] if language == "zh" and crop in CROPS else crop
