from collections.abc import Iterator
from typing import Any

import click

from geosearch.cli import options
from geosearch.cli.output import box_text, counted, print_json, print_lines, tell
from geosearch.ogc.records import ServiceType
from geosearch.search import ranking
from geosearch.search.features import Feature
from geosearch.search.query import Query
from geosearch.settings import load_settings
from geosearch.store.database import open_database


@click.command()
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--bbox", metavar="W,S,E,N", help="A box in degrees. West > east crosses 180°.")
@click.option("--type", type=click.Choice(ServiceType, case_sensitive=False), help="Only this type of service.")
@click.option("--service", metavar="ID", help="Only the layers of this service.")
@click.option("--limit", default=20, show_default=True, help="How many layers to print.")
@click.option("--offset", type=click.IntRange(0, 2**31), default=0, metavar="N", help="How many to skip.")
@options.as_json
def search(words: tuple[str, ...], as_json: bool, **filters: Any) -> None:
    """Find stored layers by words and place, best first."""
    settings = load_settings()
    query = Query.parse(settings, " ".join(words), **filters)
    with open_database(settings) as database:
        found = database.call(ranking.search, query, settings.query_timeout)
    for feature in found.items:
        if as_json:
            print_json(feature)
        else:
            print_lines(_describe(feature))
    tell(f"{len(found.items)} of {counted(found.total, 'matching layer')}")


def _describe(feature: Feature) -> Iterator[str]:
    layer = feature.properties
    yield f"{layer.title}  [{layer.name}]  {box_text(feature.bbox)}"
    yield f"    {layer.service_type} {layer.service_url}{'  (needs a key)' if layer.needs_key else ''}"
