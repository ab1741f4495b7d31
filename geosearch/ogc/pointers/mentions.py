"""Addresses as they are written down, each with the words that say what it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

# Printable ASCII, less quotes, angle brackets, backslash and bar.
_WRITTEN = re.compile(r"https?://[!#-&(-;=?-\[\]-_a-{}~]{1,8000}")
_CARRIED = re.compile(r"https?(?::|%3A|%253A)", re.IGNORECASE)
_LABEL_LENGTH = 40


class Mention(NamedTuple):
    reference: str
    label: str = ""


def written_in(text: str) -> Iterator[Mention]:
    """Find addresses in running text. The words just before one are its label."""
    end = 0
    for match in _WRITTEN.finditer(text):
        url = match[0].replace("&amp;", "&").partition("](")[0]
        url = url.rstrip(".,;:!*]" if url.count("(") >= url.count(")") else ".,;:!*])")
        label = text[max(end, match.start() - _LABEL_LENGTH) : match.start()]
        yield Mention(url, label.rstrip(" \t\n(<[").rpartition("\n")[2])
        end = match.end()


def carried_by(query: str) -> Iterator[Mention]:
    """Find addresses among a query's values, such as `wms=https%3A…` or `layers=WMS||Soil||https://…`."""
    if _CARRIED.search(query):
        for pair in query.split("&"):
            decoded = unquote(pair)
            yield from written_in(decoded if "://" in decoded else unquote(decoded))
