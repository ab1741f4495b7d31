"""Words that may name a place, and the lists that tell when they do."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple


class Candidate(NamedTuple):
    """Claims map ids to weights. A doubtful candidate counts only where the text bears it out."""

    start: int
    end: int
    claims: dict[str, int]
    doubtful: bool = False


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(_usage()[name].split())


@cache
def aliases(name: str) -> dict[str, str]:
    """Return the id for each form of a name that prose uses and the gazetteer lacks."""
    return {alias: code for code, forms in _usage()[name].items() for alias in forms.split()}


@cache
def _usage() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("usage.toml").read_text("utf-8"))
