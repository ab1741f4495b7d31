from collections.abc import Iterator
from typing import Any

import click

from geosearch.cli import options
from geosearch.cli.output import box_text, counted, print_json, print_lines, tell
from geosearch.search import engine
from geosearch.search.features import Feature
from geosearch.search.links import add_links
from geosearch.search.query import Query
from geosearch.search.spreadsheet import as_csv
from geosearch.settings import load_settings
from geosearch.store.database import open_database

# Where `geosearch serve` listens by default.
_LOCAL_API = "http://127.0.0.1:8000"


def _words(context: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> str:
    """Unknown options arrive here so that -word can, and `-h` is no option so that -highway can."""
    if "-h" in words:
        click.echo(context.get_help())
        context.exit()
    for word in words:
        if word.startswith("--"):
            names = [name for option in context.command.params for name in option.opts]
            raise click.NoSuchOption(word.partition("=")[0], possibilities=names, ctx=context)
    return " ".join(words)


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("q", nargs=-1, metavar="[TEXT]", callback=_words)
@click.option("--topic", metavar="CONCEPT", help="A concept of the vocabulary, such as drought, in any language.")
@click.option("--bbox", metavar="W,S,E,N", help="A box in degrees. West > east crosses 180°.")
@click.option("--place", metavar="NAME", help="In place of a box: a country, region or Chinese prefecture.")
@click.option("--relation", metavar="R", help="How a footprint stands to the box: intersects, within or contains.")
@click.option("--type", metavar="TYPES", help="Only these types of service, such as WMS,WMTS.")
@click.option("--health", metavar="STATES", help="Such as fast,slow or all.  [default: all but dead]")
@click.option("--host", metavar="NAME", help="Only services on this host.")
@click.option("--crs", metavar="CRS", help="Only layers that are offered in this CRS, such as EPSG:3857.")
@click.option("--time", metavar="PERIOD", help="A year, date or period that the data touches, such as 2020-03/2021.")
@click.option("--service", metavar="ID", help="Every matching layer of this service, and no other.")
@click.option("--limit", default=20, show_default=True, help="How many layers to print.")
@click.option("--offset", type=click.IntRange(0, 2**31 - 1), default=0, metavar="N", help="How many to skip.")
@click.option("--facets", is_flag=True, help="Also count the matches by type and by health.")
@click.option("--csv", is_flag=True, help="Print CSV.")
@options.as_json
def search(facets: bool, csv: bool, as_json: bool, **asked: Any) -> None:
    """Find stored layers by words and place, best first.

    Every word must occur. -word leaves out the layers that have it, and '"a phrase"' keeps words together.
    """
    if csv and as_json:
        raise click.UsageError("give either --csv or --json")
    settings = load_settings()
    query = Query.parse(settings, **asked)
    with open_database(settings) as database:
        found = database.call(engine.search, query, settings.query_timeout, facets=facets)
    add_links(found.features, settings.public_url or _LOCAL_API)
    if csv:
        click.echo(as_csv(found.features), nl=False)
    elif as_json:
        for feature in found.features:
            print_json(feature)
    else:
        print_lines(line for feature in found.features for line in _describe(feature))
    for line in _summary(query, found):
        tell(line)


def _describe(feature: Feature) -> Iterator[str]:
    layer = feature.properties
    yield f"{layer.title}  [{layer.name}]  {box_text(feature.bbox)}  id {feature.id}"
    if layer.snippet and layer.snippet != layer.title:
        yield f"    {layer.snippet}"
    yield f"    {layer.service_type} {layer.service_url}{'  (needs a key)' if layer.needs_key else ''}"
    if layer.more_in_service:
        yield f"    {layer.more_in_service:,} more with --service {layer.service_id}"


def _summary(query: Query, found: engine.Results) -> Iterator[str]:
    if place := query.place:
        yield f"{place.label} is {'roughly ' if place.approximate else ''}{box_text(place.box)}"
    for facet, counts in (found.facets or {}).items():
        yield f"By {facet}: {', '.join(f'{count:,} {name}' for name, count in counts.items()) or 'none'}"
    total = f"{'about ' if found.estimated else ''}{counted(found.matched, 'matching layer')}"
    following = f"; --offset {query.offset + query.limit} gives more" if found.has_more and query.limit else ""
    yield f"{len(found.features)} of {total}{following}"
