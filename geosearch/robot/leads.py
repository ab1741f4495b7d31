"""Where an entry leads, once it has been fetched."""

import re
from collections.abc import Iterator
from dataclasses import replace

from geosearch.ogc.addresses import asks_for_capabilities, service_address
from geosearch.ogc.clues import Clue, clue_in, other_types
from geosearch.ogc.records import ServiceType
from geosearch.probe import Reading
from geosearch.robot.entries import Entry
from geosearch.text.urls import site_of

_FOLLOWED_TAGS = ("a", "area", "frame", "iframe")
_NOT_WORTH_READING = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|ico|bmp|tiff?|mp[34]|avi|mov|webm|wav|css|woff2?|ttf|pdf|docx?|xlsx?|pptx?|od[tsp]"
    r"|zip|gz|tgz|bz2|xz|7z|rar|tar|exe|msi|dmg|apk|iso|shp|gpkg|km[lz]|gml|csv|nc|hdf|la[sz]|ecw|jp2)$",
    re.IGNORECASE,
)


def seed_entry(url: str, fallback_url: str | None = None) -> Entry:
    clue = clue_in(url)
    return Entry(url, ask=clue and clue.type, fallback_url=fallback_url)


def moved(entry: Entry, url: str) -> Entry:
    """Return the same question, put to another address."""
    return replace(entry, url=url, tries=0, fallback_url=None, outcome=None, detail=None)


def leads(entry: Entry, reading: Reading, weight: float) -> Iterator[Entry]:
    if entry.ask:
        yield from _after_asking(entry, entry.ask, reading)
    else:
        yield from _after_reading(entry, reading, weight)


def _after_asking(entry: Entry, asked: ServiceType, reading: Reading) -> Iterator[Entry]:
    if reading.from_ogc_server:
        yield from _questions(entry, reading.url, other_types(reading.url, asked))
    elif reading.page and not asks_for_capabilities(entry.url):
        # A link that says "WMS" often leads to a page about one.
        yield replace(moved(entry, entry.url), ask=None)


def _after_reading(entry: Entry, reading: Reading, weight: float) -> Iterator[Entry]:
    links = reading.page.links if reading.page else ()
    if reading.service:
        yield from _questions(entry, reading.url, other_types(reading.url, reading.service.type))
    elif reading.from_ogc_server or (entry.typed and not links and not reading.clues):
        yield from _questions(entry, reading.url, list(ServiceType))

    site = site_of(reading.url)

    def lead(url: str, label: str = "", ask: ServiceType | None = None) -> Entry:
        site_depth = entry.site_depth + 1 if site_of(url) == site else 0
        return Entry(url, ask, label, reading.url, entry.depth + 1, site_depth, weight)

    for clue in reading.clues:
        yield lead(_worth_keeping(clue), ask=clue.type)
    asked = {clue.url for clue in reading.clues}
    for link in links:
        if link.tag in _FOLLOWED_TAGS and link.url not in asked and _worth_reading(link.url):
            yield lead(link.url, link.label)


def _questions(entry: Entry, url: str, types: list[ServiceType]) -> Iterator[Entry]:
    for type in types:
        yield replace(moved(entry, service_address(url)), ask=type)


def _worth_keeping(clue: Clue) -> str:
    """A request for a map can run to thousands of characters, of which only the address matters."""
    return (
        service_address(clue.url)
        if "request=get" in clue.url.lower() and not asks_for_capabilities(clue.url)
        else clue.url
    )


def _worth_reading(url: str) -> bool:
    return not _NOT_WORTH_READING.search(url.partition("?")[0])
