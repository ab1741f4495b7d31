from typing import Any, BinaryIO

import click

from geosearch.cli.crawl_report import Ending, progress_line
from geosearch.cli.inputs import addresses_in
from geosearch.cli.mistakes import INTERRUPTED
from geosearch.cli.output import Progress, print_record
from geosearch.jobs.foreground import run_crawl
from geosearch.robot.crawls import Rules, State, resume_crawl, seed_urls
from geosearch.robot.seeds import crawl_from
from geosearch.settings import StrategyName, load_settings
from geosearch.store.database import open_database


def crawl(
    seeds: tuple[str, ...],
    seed_file: BinaryIO | None,
    strategy: StrategyName | None,
    same_host: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    settings = load_settings(**flags)
    all_seeds = [*seeds, *addresses_in(seed_file)]
    for seed in all_seeds:
        seed_urls(seed)  # a typing mistake should not have to wait for the database
    if not all_seeds and (strategy or same_host):
        raise click.UsageError("a resumed crawl keeps its --strategy and --same-host; give a seed to start a new one")
    with open_database(settings) as database:
        if all_seeds:
            id = database.call(crawl_from, all_seeds, Rules.of(settings, strategy, same_host))
        else:
            changes = {"delay": flags["delay"], "networks": settings.allow_network if flags["allow_network"] else None}
            id = database.call(resume_crawl, flags["max_requests"], changes)
        with Progress() as progress:
            postponed = run_crawl(database, settings, id, lambda crawl: progress.show(progress_line(crawl)))
        ending = database.call(Ending.of, id, postponed)
    print_record(ending, ending.lines(), as_json)
    if ending.state == State.PAUSED:
        raise SystemExit(INTERRUPTED)
