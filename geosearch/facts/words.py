"""The word lists, which are kept in words.toml."""

import tomllib
from importlib.resources import files

WORDS: dict[str, dict[str, str]] = tomllib.loads(files("geosearch.facts").joinpath("words.toml").read_text("utf-8"))
