"""A crawl's turn at one site: short rounds of its best addresses, each stored as one transaction."""

import asyncio
import json
import time

from sqlalchemy import Connection, text

from geosearch.manners import VISIT_SECONDS, Manners, NotYet
from geosearch.net.fetcher import Fetcher
from geosearch.robot import frontier
from geosearch.robot.attempt import Attempt
from geosearch.robot.budget import Allowance, OutOfBudget
from geosearch.robot.crawls import Crawl
from geosearch.robot.effort import Effort
from geosearch.robot.entries import Entry
from geosearch.robot.harvest import Harvest
from geosearch.settings import Settings
from geosearch.store.database import Database

_ROUNDS = 4
_ROUND_ENTRIES = 12
# More are ranked afresh than are fetched, since a priority may have fallen while its entry waited.
_CONSIDERED = 30

_EFFORT = text("SELECT pages, tallies FROM crawl_sites WHERE crawl_id = :crawl AND site = :site")
_SAVE_EFFORT = text("""
    UPDATE crawl_sites SET pages = :pages, tallies = :tallies WHERE crawl_id = :crawl AND site = :site RETURNING best
""")


class Visit:
    def __init__(self, database: Database, settings: Settings, crawl: Crawl, site: str, bar: float) -> None:
        self._database, self._settings, self._crawl, self._site = database, settings, crawl, site
        self._key = {"crawl": crawl.id, "site": site}
        self._fetcher = Fetcher(settings, crawl.access)
        self._allowance = Allowance(database, crawl.id)
        self._manners = Manners(self._fetcher, site, f"crawl {crawl.id}")
        self._bar = bar
        self._effort = Effort()
        self._harvest = Harvest()

    async def run(self) -> None:
        """Fetch entries for as long as they reach the bar, or until it is time to let the dispatcher choose again."""
        deadline = time.monotonic() + VISIT_SECONDS
        async with self._fetcher:
            chosen = await self._database.run(self._arrive)
            for rounds_left in reversed(range(_ROUNDS)):
                goes_on = False
                try:
                    goes_on = await self._fetch(chosen, deadline) and rounds_left > 0
                finally:
                    chosen = await asyncio.shield(self._database.run(self._store, goes_on))
                if not chosen and not self._harvest.reranked:
                    break

    async def _fetch(self, entries: list[Entry], deadline: float) -> bool:
        """Return whether there is time and budget for more."""
        for entry in entries:
            try:
                await Attempt(
                    entry, self._crawl, self._settings, self._fetcher, self._allowance, self._manners, self._harvest
                ).run()
            except (OutOfBudget, NotYet):
                return False
            if time.monotonic() > deadline:
                return False
        return True

    def _arrive(self, connection: Connection) -> list[Entry]:
        self._manners.load(connection)
        self._effort = Effort(*connection.execute(_EFFORT, self._key).one())
        chosen = self._choose(connection)
        self._allowance.settle(connection, _requests_for(chosen))
        return chosen

    def _choose(self, connection: Connection) -> list[Entry]:
        entries = frontier.best_entries(connection, self._crawl.id, self._site, _CONSIDERED)
        self._crawl.strategy.score(entries)
        for entry in entries:
            before = entry.priority
            if self._crawl.rank(entry, self._effort).priority < self._bar <= before:
                self._harvest.reranked.append(entry)
        entries.sort(key=lambda entry: -entry.priority)
        return [entry for entry in entries[:_ROUND_ENTRIES] if entry.priority >= self._bar]

    def _store(self, connection: Connection, goes_on: bool) -> list[Entry]:
        """Store the round, and choose the next."""
        harvest, self._harvest = self._harvest, Harvest()
        harvest.store(connection, self._crawl, self._site, self._effort)
        effort = {"pages": self._effort.pages, "tallies": json.dumps(self._effort.tallies)}
        best = connection.scalar(_SAVE_EFFORT, self._key | effort)
        self._manners.save(connection)
        chosen = self._choose(connection) if goes_on and best is not None and best >= self._bar else []
        # Last, because every visit of the crawl needs this row's lock.
        self._allowance.settle(connection, _requests_for(chosen), found=bool(harvest.findings))
        return chosen


def _requests_for(entries: list[Entry]) -> int:
    """With one to spare, for robots.txt or a redirect."""
    return len(entries) + bool(entries)
