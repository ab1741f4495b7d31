"""The words that speak of map data, before anything has been learnt."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from geosearch.ogc.readings import Reading
from geosearch.text.tokens import tokens


def speaks_of_maps(reading: Reading) -> bool:
    page = reading.page
    return bool(page and (reading.clues or mentions(page.title) or mentions(page.text[:2000]) >= 3))


def mentions(text: str) -> int:
    """Return how many different words of the vocabulary a text has."""
    return len(set(_pattern().findall(" ".join(tokens(text)))))


@cache
def _pattern() -> re.Pattern[str]:
    tree = tomllib.loads((files(__package__) / "vocabulary.toml").read_text("utf-8"))
    terms = (" ".join(tokens(term)) + (r"\w*" if term.endswith("*") else "") for term in _terms(tree))
    return re.compile(rf"\b(?:{'|'.join(terms)})\b")


def _terms(topic: dict[str, Any]) -> Iterator[str]:
    for value in topic.values():
        yield from _terms(value) if isinstance(value, dict) else value
