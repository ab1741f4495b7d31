"""Finds the services that a page points at."""

import re
from collections.abc import Iterator

from geosearch.ogc.clues import Clue, clue_in
from geosearch.text.pages import Page
from geosearch.text.urls import absolute

_WRITTEN_URL = re.compile(r"https?://[!#-&(-;=?-\[\]-_a-~]+")


def clues_on(page: Page) -> list[Clue]:
    linked = (clue_in(link.url, link.label) for link in page.links)
    written = (clue_in(url) for text in (page.text, *page.scripts) for url in _urls_written_in(text))
    return list(dict.fromkeys(clue for clue in (*linked, *written) if clue))


def _urls_written_in(text: str) -> Iterator[str]:
    for match in _WRITTEN_URL.finditer(text):
        if url := absolute(match[0].rstrip(".,;:!)]")):
            yield url
