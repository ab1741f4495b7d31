"""Asks an address what it is."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from geosearch.net.failures import FetchError
from geosearch.net.fetcher import Admit, Fetcher, Response
from geosearch.ogc.addresses import (
    asks_for_capabilities,
    capabilities_request,
    keys_of,
    parameters,
    service_address,
    with_query,
)
from geosearch.ogc.catalogues import Listing, catalogue_at
from geosearch.ogc.clues import Clue, clue_in, other_types
from geosearch.ogc.readings import Reading, read_document
from geosearch.ogc.records import ServiceType

# Anything larger is read in a thread, so that other fetches go on meanwhile.
_QUICK_TO_READ = 200_000
_MAX_COLLECTION_PAGES = 100


async def read_response(response: Response, base: str | None = None) -> Reading:
    """Read an answer. An HTTP error is raised, unless it is an OGC server's way to report an exception."""
    if response.status not in (400, 500, 501):
        response.raise_for_status()
    document = response.url, response.body, response.content_type, base
    quick = len(response.body) < _QUICK_TO_READ
    reading = read_document(*document) if quick else await asyncio.to_thread(read_document, *document)
    if not reading.from_ogc_server:
        response.raise_for_status()
    return reading


async def ask(fetcher: Fetcher, clue: Clue, admit: Admit | None = None) -> Reading:
    """Ask for capabilities the standard way and, if the server is fussy, the way that the link did."""

    async def read(url: str) -> Reading:
        return await read_response(await fetcher.get(url, fetcher.document_limits, admit))

    standard = capabilities_request(clue.type, clue.url)
    linked_differently = asks_for_capabilities(clue.url) and clue.url != standard
    try:
        reading = await read(standard)
    except FetchError as error:
        if not linked_differently or not error.failure.may_be_a_service:
            raise
        return await read(clue.url)
    if reading.is_ogc_api:
        return await _with_collections(reading, read)
    if reading.service:
        return reading
    if reading.from_ogc_server and "request" in parameters(standard).keys() - parameters(reading.url).keys():
        return await read(capabilities_request(clue.type, reading.url))  # a redirect dropped the question
    return await read(clue.url) if linked_differently else reading


async def _with_collections(landing: Reading, read: Callable[[str], Awaitable[Reading]]) -> Reading:
    """An OGC API's landing page has its title, and its layers are a list apart, which may come in pages."""
    assert landing.service
    root = service_address(ServiceType.OGCAPI, landing.url)
    first = with_query(f"{root.partition('?')[0].rstrip('/')}/collections?f=json", keys_of(root))
    pages: dict[str, Reading] = {}
    url: str | None = first
    while url and url not in pages and len(pages) < _MAX_COLLECTION_PAGES:
        page = pages[url] = await read(url)
        if not page.service:
            return replace(page, reason=f"an OGC API without collections: {page.reason}")
        url = page.listing.next if page.service.layers else None
    layers = {layer.name: layer for page in pages.values() if page.service for layer in page.service.layers}
    parts = [part for page in pages.values() for part in page.listing.parts]
    return replace(
        landing, service=replace(landing.service, layers=tuple(layers.values())), listing=Listing(parts=parts)
    )


async def identify(fetcher: Fetcher, url: str) -> list[Reading]:
    """Return every service at an address or, if there is none, what it holds instead."""
    clue = clue_in(url)
    first = await ask(fetcher, clue) if clue else await _read_as_it_is(fetcher, catalogue_at(url) or url)
    if not clue and first.is_ogc_api:
        return [await ask(fetcher, Clue(first.url, ServiceType.OGCAPI))]
    if clue:
        others = other_types(url, clue.type) if first.from_ogc_server and "service" not in parameters(url) else []
    else:
        others = other_types(url, first.type) if first.leads_nowhere else []
    readings = [first, *[await _ask_in_passing(fetcher, type, url) for type in others]]
    by_type = {reading.service.type: reading for reading in readings if reading.service}
    return list(by_type.values()) or [first]


async def _read_as_it_is(fetcher: Fetcher, url: str) -> Reading:
    try:
        return await read_response(await fetcher.get(url, fetcher.document_limits))
    except FetchError as error:
        if not error.failure.may_be_a_service:
            raise
        return Reading(url, reason=str(error))


async def _ask_in_passing(fetcher: Fetcher, type: ServiceType, url: str) -> Reading:
    try:
        return await ask(fetcher, Clue(service_address(type, url), type))
    except FetchError as error:
        return Reading(url, reason=str(error))
