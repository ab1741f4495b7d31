from typing import Any

import click
from pydantic import ValidationError

from geosearch.cli import options
from geosearch.cli.output import Progress, counted, print_records, tell
from geosearch.errors import GeosearchError
from geosearch.jobs.foreground import run_collection
from geosearch.monitor.collection import sources
from geosearch.monitor.collection.sources import Source
from geosearch.news import Selectors
from geosearch.settings import load_settings
from geosearch.store.database import call_once, open_database

_NO_SOURCE = "There is no source yet. Add one with: geosearch source add https://example.org/news/"


@click.group()
def source() -> None:
    """Keep the news lists, forum boards and feeds that are collected."""


@source.command("add")
@click.argument("url")
@click.option("--name", help="What to call it.  [default: its title]")
@click.option("--articles", metavar="XPATH", help="The links to articles, where they are not found without.")
@click.option("--next", metavar="XPATH", help="The link to the list's next page.")
@click.option("--title", metavar="XPATH", help="An article's title.")
@click.option("--date", metavar="XPATH", help="An article's date.")
@click.option("--text", metavar="XPATH", help="An article's text.")
@options.fetching
@options.as_json
def add_source(
    url: str, name: str | None, delay: float | None, allow_network: tuple[str, ...], as_json: bool, **xpaths: str | None
) -> None:
    """Add a source by the address of its list page or feed, or replace its settings."""
    settings = load_settings(delay=delay, allow_network=allow_network)
    try:
        selectors = Selectors(**xpaths)
    except ValidationError as error:
        problem = error.errors()[0]
        raise GeosearchError(f"--{problem['loc'][0]}: {problem['msg'].removeprefix('Value error, ')}") from None
    print_records([call_once(sources.add_source, settings, url, name, selectors)], _describe, as_json)


@source.command("list")
@options.as_json
def list_sources(as_json: bool) -> None:
    """List the sources, and how each is doing."""
    print_records(call_once(sources.list_sources), _describe, as_json, _NO_SOURCE)


@source.command("remove")
@click.argument("url", metavar="URL|ID")
def remove_source(url: str) -> None:
    """Remove a source. Its articles stay."""
    call_once(sources.remove_source, url)
    tell("Removed.")


@click.command()
@options.fetching
@options.as_json
def collect(as_json: bool, **flags: Any) -> None:
    """Collect what is new from every source, and raise its alerts.

    --delay and --allow-network stay with the sources.
    """
    settings = load_settings(**flags)
    with open_database(settings) as database:
        database.call(sources.change_access, flags["delay"], settings.allow_network if flags["allow_network"] else ())
        with Progress() as progress:
            run_collection(database, settings, lambda left: progress.show(f"{counted(left, 'page')} to fetch"))
        collected = database.call(sources.list_sources)
    print_records(collected, _describe, as_json, _NO_SOURCE)
    if any(each.status == "collecting" for each in collected):
        tell("Went on without hosts that ask for a long wait (GEOSEARCH_MAX_WAIT); the next round takes them up.")


def _describe(source: Source) -> list[str]:
    tally = f"{counted(source.articles, 'article')}, {source.new_articles:,} new"
    lines = [f"{source.id}  {source.status:<10}  {source.url}  {source.name or ''}  ({tally})"]
    return [*lines, f"    {source.problem}"] if source.problem else lines
