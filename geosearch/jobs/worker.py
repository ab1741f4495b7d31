"""Runs visits, for as long as the process does and through restarts of the database."""

import asyncio
import logging
import secrets
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Thread

import psycopg
from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import ConnectorException
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from geosearch.jobs.dispatch import announce, next_turns, queue_of, release_dead_workers
from geosearch.robot.crawls import Crawl, load_crawl
from geosearch.robot.visit import Visit
from geosearch.settings import Settings
from geosearch.store.database import Database
from geosearch.store.sites import set_due

log = logging.getLogger(__name__)

_POLL = 0.2
_PATROL = 1
_REST_AFTER_FAULT = 600


class Shift:
    """One unbroken spell of work. Its jobs go through a queue of its own, which is cleared if it dies."""

    def __init__(self, database: Database, settings: Settings, only_crawl: int | None) -> None:
        self._database, self._settings, self._only_crawl = database, settings, only_crawl
        self._id = secrets.randbits(31)
        self._places = settings.concurrency
        self._place_freed = asyncio.Event()
        self._app = App(connector=PsycopgConnector(conninfo=database.url, min_size=1, max_size=4, timeout=5))
        self._task = self._app.task(name="visit", queue=queue_of(self._id))(self._visit)

    async def run(self) -> None:
        presence = await asyncio.to_thread(self._database.engine.connect)
        try:
            announce(presence.execution_options(isolation_level="AUTOCOMMIT"), self._id)
            async with self._app.open_async(), asyncio.TaskGroup() as tasks:
                tasks.create_task(self._patrol(presence))
                tasks.create_task(self._dispatch())
                tasks.create_task(self._consume())
        finally:
            presence.invalidate()

    async def _patrol(self, presence: Connection) -> None:
        while True:
            await asyncio.to_thread(release_dead_workers, presence)
            await asyncio.sleep(_PATROL)

    async def _dispatch(self) -> None:
        while True:
            self._place_freed.clear()
            if turns := await self._database.run(next_turns, self._places, self._only_crawl):
                self._places -= len(turns)
                jobs = [self._task.configure(lock=turn.site).make_new_job(**turn._asdict()) for turn in turns]
                await self._app.job_manager.batch_defer_jobs_async(jobs)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._place_freed.wait(), _POLL)

    async def _consume(self) -> None:
        await self._app.run_worker_async(
            queues=[queue_of(self._id)],
            concurrency=self._settings.concurrency,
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
        job.add_done_callback(self._free_place)
        try:
            crawl: Crawl = await self._database.run(load_crawl, crawl_id)
            await Visit(self._database, self._settings, crawl, site).run(bar)
        except OperationalError:
            pass  # nothing was stored, so the entries still wait; the patrol tells of the outage
        except Exception:
            log.exception("The visit to %s failed", site)
            await self._database.run(set_due, site, _REST_AFTER_FAULT)

    def _free_place(self, _: object) -> None:
        self._places += 1
        self._place_freed.set()


async def work(database: Database, settings: Settings, only_crawl: int | None = None) -> None:
    # Name look-ups share these threads with the database, and a slow one must not starve it.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(settings.concurrency + 4))
    task = asyncio.current_task()
    while task and not task.cancelling():
        try:
            # In a task of its own, because a TaskGroup that fails leaves its task marked as cancelled.
            await asyncio.create_task(Shift(database, settings, only_crawl).run())
        except* (OperationalError, psycopg.OperationalError, ConnectorException):
            log.warning("Lost the database; trying again")
        except* Exception:
            log.exception("The worker failed; starting it again")
        database.engine.dispose()
        await asyncio.sleep(_PATROL)


@contextmanager
def background_worker(database: Database, settings: Settings, only_crawl: int | None = None) -> Iterator[None]:
    """Work in a thread until the block ends. What has been fetched by then is stored."""
    loop = asyncio.SelectorEventLoop()  # psycopg needs this kind on Windows
    working = loop.create_task(work(database, settings, only_crawl))

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([working]))

    thread = Thread(target=run, name="worker", daemon=True)
    thread.start()
    try:
        yield
    finally:
        loop.call_soon_threadsafe(working.cancel)
        thread.join()
