import asyncio
import re
from pathlib import Path
from typing import Any

import click

from geosearch.cli import options
from geosearch.cli.inspection import Inspection
from geosearch.cli.output import print_json, print_lines
from geosearch.net.failures import FetchError
from geosearch.net.fetcher import Fetcher
from geosearch.net.guard import Access
from geosearch.ogc.readings import NOWHERE, Reading, read_document
from geosearch.probe import identify
from geosearch.settings import load_settings
from geosearch.text.urls import typed_urls

_FILE_NAME = re.compile(r"\.(xml|json|geojson|html?|txt|rdf|atom|js|qg[sz]|pdf)$", re.IGNORECASE)


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="FILE|URL...")
@options.fetching
@options.as_json
def inspect(sources: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Say what each file or address is: a service with its layers, or something that points at services.

    It needs no database. The exit status is 1 if a source could not be read at all.
    """
    settings = load_settings(**flags)
    access = Access.to((url for source in sources for url in _urls(source)), settings)

    async def inspect_all() -> bool:
        all_read = True
        async with Fetcher(settings, access) as fetcher:
            for source in sources:
                try:
                    results = [Inspection.of_reading(source, reading) for reading in await _read(fetcher, source)]
                except (FetchError, OSError) as error:
                    results, all_read = (
                        [Inspection(source=source, reason=getattr(error, "strerror", str(error)))],
                        False,
                    )
                for result in results:
                    _print(result, as_json)
        return all_read

    if not asyncio.run(inspect_all()):
        raise SystemExit(1)


def _urls(source: str) -> list[str]:
    """A bare name such as roads.xml means a file, even a missing one."""
    is_file = "://" not in source and (Path(source).exists() or ("/" not in source and _FILE_NAME.search(source)))
    return [] if is_file else typed_urls(source)


async def _read(fetcher: Fetcher, source: str) -> list[Reading]:
    if not (urls := _urls(source)):
        with Path(source).open("rb") as file:
            data = file.read(fetcher.document_limits.size + 1)
        if len(data) > fetcher.document_limits.size:
            raise fetcher.document_limits.too_large()
        return [read_document(NOWHERE, data)]
    try:
        return await identify(fetcher, urls[0])
    except FetchError as error:
        if len(urls) == 1 or not error.failure.may_be_wrong_scheme:
            raise
    return await identify(fetcher, urls[1])


def _print(result: Inspection, as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        print_lines(result.lines())
