"""A crawl's turn at one site: short rounds of its best addresses, each stored as one transaction."""

import asyncio
import time

from sqlalchemy import Connection, text

from geosearch.net.fetcher import Fetcher
from geosearch.robot import frontier
from geosearch.robot.attempt import Attempt, Harvest, NotYet
from geosearch.robot.budget import Allowance, OutOfBudget
from geosearch.robot.crawls import Crawl
from geosearch.robot.entries import Entry
from geosearch.robot.permission import Permission
from geosearch.settings import Settings
from geosearch.store.database import Database
from geosearch.store.pages import save_pages
from geosearch.store.saving import save_services
from geosearch.store.sites import seconds_until_due, set_due

_ROUNDS = 3
_ROUND_ENTRIES = 12
_ROUND_SECONDS = 2
# More are ranked afresh than are fetched, since a priority may have fallen while its entry waited.
_CONSIDERED = 60

_PAGES_READ = text("SELECT pages FROM crawl_sites WHERE crawl_id = :crawl AND site = :site")
_COUNT_PAGES = text("UPDATE crawl_sites SET pages = :pages WHERE crawl_id = :crawl AND site = :site")


class Visit:
    def __init__(self, database: Database, settings: Settings, crawl: Crawl, site: str) -> None:
        self._database, self._settings, self._crawl, self._site = database, settings, crawl, site
        self._fetcher = Fetcher(settings, crawl.access)
        self._allowance = Allowance(database, crawl.id)
        self._permission = Permission(self._fetcher, crawl.id, site)
        self._pages_read: int = 0

    async def run(self, bar: float) -> None:
        """Fetch entries for as long as they reach the bar: the best priority that waits on other sites."""
        async with self._fetcher:
            for number in range(_ROUNDS):
                if not await self._round(bar, first=number == 0):
                    break

    async def _round(self, bar: float, first: bool) -> bool:
        harvest = Harvest()
        chosen = await self._database.run(self._choose, bar, harvest, first)
        if not chosen and not harvest.changed:
            return False
        deadline = time.monotonic() + _ROUND_SECONDS
        try:
            for entry in chosen:
                await Attempt(
                    entry, self._crawl, self._settings, self._fetcher, self._allowance, self._permission, harvest
                ).run()
                if time.monotonic() > deadline:
                    break
        except (OutOfBudget, NotYet):
            return False
        finally:
            await asyncio.shield(self._database.run(self._store, harvest))
        return True

    def _choose(self, connection: Connection, bar: float, harvest: Harvest, first: bool) -> list[Entry]:
        if first:
            self._fetcher.paces[self._site].pause(seconds_until_due(connection, self._site))
            self._permission.load(connection)
            self._pages_read = connection.scalar(_PAGES_READ, {"crawl": self._crawl.id, "site": self._site})
        entries = frontier.best_entries(connection, self._crawl.id, self._site, _CONSIDERED)
        for entry in entries:
            before = entry.priority
            if self._crawl.rank(entry, self._pages_read).priority != before:
                harvest.changed.append(entry)
        entries.sort(key=lambda entry: -entry.priority)
        chosen = [entry for entry in entries[:_ROUND_ENTRIES] if entry.priority >= bar]
        if chosen:
            self._allowance.reserve(connection, len(chosen))
        return chosen

    def _store(self, connection: Connection, harvest: Harvest) -> None:
        crawl, site = self._crawl, self._site
        self._pages_read += len(harvest.pages)
        met = [crawl.rank(entry, self._pages_read if entry.site == site else 0) for entry in harvest.met]
        if harvest.findings:
            save_services(connection, harvest.findings)
        save_pages(connection, harvest.pages)
        self._permission.save(connection)
        frontier.record(connection, crawl.id, harvest.changed, met)
        connection.execute(_COUNT_PAGES, {"crawl": crawl.id, "site": site, "pages": self._pages_read})
        set_due(connection, site, self._fetcher.paces[site].wait)
        # Last, because every visit of the crawl needs this row's lock.
        self._allowance.settle(connection)
