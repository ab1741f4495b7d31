"""Sees one crawl through, in this process."""

import time
from collections.abc import Callable
from itertools import count

from sqlalchemy.exc import OperationalError

from geosearch.jobs.dispatch import postponed_sites
from geosearch.jobs.worker import background_worker
from geosearch.robot.crawls import State, state_of, stop_crawl
from geosearch.robot.reports import CrawlReport, report
from geosearch.settings import Settings
from geosearch.store.database import Database

_POLL = 0.2
_POLLS_PER_REPORT = 5
_LONGEST_OUTAGE = 60


def run_crawl(database: Database, settings: Settings, id: int, show: Callable[[CrawlReport], None]) -> dict[str, float]:
    """Work on a crawl until it ends, and return the sites that it was not worth waiting for, with their waits."""
    try:
        with background_worker(database, settings, only_crawl=id):
            return _follow(database, settings, id, show)
    except KeyboardInterrupt:
        database.call(stop_crawl, id, State.PAUSED)
        return {}


def _follow(database: Database, settings: Settings, id: int, show: Callable[[CrawlReport], None]) -> dict[str, float]:
    last_contact = time.monotonic()
    for poll in count(1):
        time.sleep(_POLL)
        try:
            if database.call(state_of, id) != State.RUNNING:
                break
            if poll % _POLLS_PER_REPORT == 0:
                if postponed := database.call(postponed_sites, id, max(settings.max_wait, settings.delay)):
                    return postponed
                show(database.call(report, id))
            last_contact = time.monotonic()
        except OperationalError:
            if time.monotonic() - last_contact > _LONGEST_OUTAGE:
                raise
    return {}
