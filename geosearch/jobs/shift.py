"""Queues and runs visits and lessons, until it is cancelled or loses the database."""

import asyncio
import logging
import secrets
import time
from contextlib import suppress

import psycopg
from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import ConnectorException
from psycopg_pool import AsyncConnectionPool
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from geosearch.jobs.dispatch import Turn, announce, due_lessons, end_crawls, next_turns, queue_of, release_dead_workers
from geosearch.robot.crawls import Crawl, load_crawl, stop_if_unpromising
from geosearch.robot.lessons import learn
from geosearch.robot.visit import Visit
from geosearch.settings import Settings
from geosearch.store.database import Database, first_line
from geosearch.store.sites import set_due

log = logging.getLogger(__name__)

_POLL = 0.2
# Places that come free within this time are filled together.
_GATHER = 0.04
_LIVELY = 3
_PATROL = 1
_REST_AFTER_FAULT = 600


class Shift:
    """One unbroken spell of work. Its jobs go through a queue of its own, which is cleared if it dies."""

    def __init__(self, database: Database, settings: Settings, only_crawl: int | None) -> None:
        self._database, self._settings, self._only_crawl = database, settings, only_crawl
        self._id = secrets.randbits(31)
        self._under_way: dict[str, tuple[Turn, float]] = {}
        self._place_freed = asyncio.Event()
        self._app = App(connector=PsycopgConnector(pool_factory=self._queue_pool))
        self._task = self._app.task(name="visit", queue=queue_of(self._id))(self._visit)
        self._lesson_task = self._app.task(name="lesson", queue=queue_of(self._id), lock="the knowledge")(self._lesson)

    def _queue_pool(self, **_: object) -> AsyncConnectionPool:
        """Without Procrastinate's check before each query: a lost connection ends the shift anyway."""
        return AsyncConnectionPool(
            self._database.url, min_size=2, timeout=5, open=False, kwargs={}, configure=_autocommit
        )

    async def run(self) -> None:
        presence = await asyncio.to_thread(self._database.engine.connect)
        try:
            announce(presence.execution_options(isolation_level="AUTOCOMMIT"), self._id)
            async with self._app.open_async(), asyncio.TaskGroup() as tasks:
                tasks.create_task(self._patrol(presence))
                tasks.create_task(self._dispatch())
                tasks.create_task(self._tend_crawls())
                tasks.create_task(self._consume())
        finally:
            presence.invalidate()

    async def _patrol(self, presence: Connection) -> None:
        while still_wanted():
            await asyncio.to_thread(release_dead_workers, presence)
            await asyncio.sleep(_PATROL)

    async def _dispatch(self) -> None:
        while still_wanted():
            self._place_freed.clear()
            places = self._settings.concurrency - len(self._under_way)
            # A visit that hangs must not make other sites wait for it.
            lively = [turn for turn, began in self._under_way.values() if time.monotonic() - began < _LIVELY]
            turns = await self._database.run(next_turns, places, self._only_crawl, lively) if places else []
            if turns := [turn for turn in turns if turn.site not in self._under_way]:
                self._under_way |= {turn.site: (turn, time.monotonic()) for turn in turns}
                jobs = [
                    self._task.configure(lock=site).make_new_job(crawl_id=crawl_id, site=site, bar=bar)
                    for crawl_id, site, _, bar in turns
                ]
                await self._app.job_manager.batch_defer_jobs_async(jobs)
            await asyncio.sleep(_GATHER)
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL):
                    await self._place_freed.wait()

    async def _tend_crawls(self) -> None:
        while still_wanted():
            await self._database.run(end_crawls)
            for crawl_id, discriminator in await self._database.run(due_lessons, self._only_crawl):
                await self._lesson_task.defer_async(crawl_id=crawl_id, discriminator=discriminator)
            await asyncio.sleep(_POLL)

    async def _lesson(self, crawl_id: int, discriminator: str) -> None:
        try:
            await self._database.run(learn, crawl_id, discriminator)
            await self._database.run(stop_if_unpromising, crawl_id, self._settings.min_weight)
        except OperationalError:
            pass  # the next lesson has the same samples
        except Exception:
            log.exception("Learning from crawl %s failed", crawl_id)

    async def _consume(self) -> None:
        await self._app.run_worker_async(
            queues=[queue_of(self._id)],
            concurrency=self._settings.concurrency + 1,
            fetch_job_polling_interval=1,
            delete_jobs="always",
            shutdown_graceful_timeout=0,
            install_signal_handlers=False,
        )
        raise ConnectorException("the queue stopped by itself")

    async def _visit(self, crawl_id: int, site: str, bar: float) -> None:
        job = asyncio.current_task()
        assert job
        # The job's row, and with it the lock on the site, goes only after this returns.
        job.add_done_callback(lambda _: self._free_place(site))
        try:
            crawl: Crawl = await self._database.run(load_crawl, crawl_id)
            await Visit(self._database, self._settings, crawl, site, bar).run()
        except OperationalError as error:
            # Nothing was stored, so the entries still wait. Of an outage, the patrol tells once.
            if not error.connection_invalidated:
                log.warning("The visit to %s was not stored: %s", site, first_line(error))
        except Exception:
            log.exception("The visit to %s failed", site)
            await self._database.run(set_due, site, _REST_AFTER_FAULT)

    def _free_place(self, site: str) -> None:
        del self._under_way[site]
        self._place_freed.set()


def still_wanted() -> bool:
    """Python 3.11's wait_for, which libraries use, can swallow a cancellation. The task still remembers it."""
    task = asyncio.current_task()
    return task is not None and not task.cancelling()


async def _autocommit(connection: psycopg.AsyncConnection) -> None:
    await connection.set_autocommit(True)
