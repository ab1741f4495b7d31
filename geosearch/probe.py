"""Asks an address what it is."""

import asyncio
from dataclasses import dataclass, field

from geosearch.net.failures import FetchError
from geosearch.net.fetcher import Admit, Fetcher, Response
from geosearch.ogc.addresses import asks_for_capabilities, capabilities_request, parameters
from geosearch.ogc.clues import Clue, clue_in, other_types
from geosearch.ogc.pointers import clues_on
from geosearch.ogc.reader import read_service
from geosearch.ogc.records import ExceptionReport, NotAService, Service, ServiceType
from geosearch.text.pages import Page, decode, read_page

# Anything larger is read in a thread, so that other fetches go on meanwhile.
_QUICK_TO_READ = 200_000


@dataclass(frozen=True)
class Reading:
    """What a document turned out to be: a service, or something that may point at services."""

    url: str
    service: Service | None = None
    reason: str | None = None
    from_ogc_server: bool = False
    page: Page | None = None
    clues: list[Clue] = field(default_factory=list)
    size: int = 0


def read_document(url: str, data: bytes, content_type: str | None = None) -> Reading:
    try:
        return Reading(url, read_service(data), from_ogc_server=True)
    except ExceptionReport as report:
        return Reading(url, reason=str(report), from_ogc_server=True)
    except NotAService as other:
        reason = str(other)
    text = decode(data, content_type)
    is_html = "html" in content_type if content_type else text.lstrip().startswith("<")
    if not is_html:
        return Reading(url, reason=reason, clues=clues_on(Page(url, text=text)))
    page = read_page(url, text)
    return Reading(url, reason=reason, page=page, clues=clues_on(page), size=len(data))


async def read_response(response: Response) -> Reading:
    """Read an answer. An HTTP error is raised, unless it is an OGC server's way to report an exception."""
    if response.status not in (400, 500, 501):
        response.raise_for_status()
    document = response.url, response.body, response.content_type
    quick = len(response.body) < _QUICK_TO_READ
    reading = read_document(*document) if quick else await asyncio.to_thread(read_document, *document)
    if not reading.from_ogc_server:
        response.raise_for_status()
    return reading


async def ask(fetcher: Fetcher, clue: Clue, admit: Admit | None = None) -> Reading:
    """Ask for capabilities the standard way and, if the server is fussy, the way that the link did."""
    standard = capabilities_request(clue.type, clue.url)
    linked_differently = asks_for_capabilities(clue.url) and _folded(clue.url) != _folded(standard)
    try:
        reading = await read_response(await fetcher.get(standard, fetcher.document_limits, admit))
        if reading.service or not linked_differently:
            return reading
    except FetchError as error:
        if not linked_differently or not error.failure.may_be_a_service:
            raise
    return await read_response(await fetcher.get(clue.url, fetcher.document_limits, admit))


async def identify(fetcher: Fetcher, url: str) -> list[Reading]:
    """Return every service at an address or, if there is none, what it holds instead."""
    if clue := clue_in(url):
        first = await ask(fetcher, clue)
        others = [] if "service" in parameters(url) or not first.from_ogc_server else other_types(url, clue.type)
    else:
        try:
            first = await read_response(await fetcher.get(url, fetcher.document_limits))
        except FetchError as error:
            if not error.failure.may_be_a_service:
                raise
            first = Reading(url, reason=str(error))
        others = [] if first.clues or (first.page and first.page.links) else list(ServiceType)
    readings = [first, *[await _ask_in_passing(fetcher, Clue(url, type)) for type in others]]
    by_type = {reading.service.type: reading for reading in readings if reading.service}
    return list(by_type.values()) or [first]


async def _ask_in_passing(fetcher: Fetcher, clue: Clue) -> Reading:
    try:
        return await ask(fetcher, clue._replace(url=capabilities_request(clue.type, clue.url)))
    except FetchError as error:
        return Reading(clue.url, reason=str(error))


def _folded(url: str) -> dict[str, str]:
    return {name: value.lower() for name, value in parameters(url).items()}
