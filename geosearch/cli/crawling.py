from typing import Any, BinaryIO, get_args

import click

from geosearch.cli import options
from geosearch.cli.crawl_report import Ending, Progress
from geosearch.cli.output import print_json, print_lines, tell
from geosearch.errors import GeosearchError
from geosearch.jobs.crawling import run_crawl
from geosearch.robot.crawls import State, resume_crawl, seed_urls, start_crawl
from geosearch.settings import DEFAULT_STRATEGY, StrategyName, load_settings
from geosearch.store.database import open_database
from geosearch.text.lists import read_addresses

_INTERRUPTED = 130


@click.command()
@click.argument("seeds", nargs=-1, metavar="[SEED]...")
@click.option("--seeds", "seed_file", type=click.File("rb"), metavar="FILE", help="More seeds: a line each, or a CSV.")
@click.option("--max-requests", type=int, metavar="N", help="Stop after this many requests.  [default: 10000]")
@click.option(
    "--strategy",
    type=click.Choice(get_args(StrategyName), case_sensitive=False),
    help=f"The order in which pages are taken.  [default: {DEFAULT_STRATEGY}]",
)
@click.option("--same-host", is_flag=True, help="Ask no host but those of the seeds.")
@options.fetching
@options.as_json
def crawl(
    seeds: tuple[str, ...],
    seed_file: BinaryIO | None,
    strategy: StrategyName | None,
    same_host: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Walk the web from the seeds, and store the map services found. With no seed, resume the last crawl.

    A seed is the address of a page or of a service.
    """
    settings = load_settings(**flags)
    all_seeds = [*seeds, *(_read_seeds(seed_file) if seed_file else ())]
    for seed in all_seeds:
        seed_urls(seed)  # a typing mistake should not have to wait for the database
    if not all_seeds and (strategy or same_host):
        raise click.UsageError("a resumed crawl keeps its --strategy and --same-host; give a seed to start a new one")
    with open_database(settings) as database:
        if all_seeds:
            id = database.call(start_crawl, settings, all_seeds, strategy or DEFAULT_STRATEGY, same_host)
        else:
            changes = {"delay": flags["delay"], "networks": settings.allow_network if flags["allow_network"] else None}
            id = database.call(resume_crawl, flags["max_requests"], changes)
        with Progress() as progress:
            postponed = run_crawl(database, settings, id, progress.show)
        ending = database.call(Ending.of, id, postponed)
    if as_json:
        print_json(ending)
    else:
        print_lines(ending.lines())
    if ending.state == State.PAUSED:
        raise SystemExit(_INTERRUPTED)


def _read_seeds(file: BinaryIO) -> list[str]:
    seeds, bad_lines = read_addresses(file.read())
    if not seeds:
        raise GeosearchError(f"{file.name} holds no address; save it as text or CSV, with an address on each line")
    for number in bad_lines:
        tell(f"{file.name}, line {number}: no address, skipped")
    return seeds
