"""Decides which sites are visited next.

The frontier holds the backlog. The queue holds only the visits that are about to run, at most one to a site, which
keeps it fast and lets every choice use the latest priorities.
"""

from collections.abc import Sequence
from enum import StrEnum
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, select, text

from geosearch.store.locks import Lock

_LOWEST = -1e300
_OUTCLASSED = 0.1
_GOOD_ENOUGH = 0.02
_OUTCLASSED_PLACES = 1

_IS_FREE = """
    NOT EXISTS (SELECT FROM sites WHERE name = site AND due_at > now())
    AND NOT EXISTS (SELECT FROM procrastinate_jobs WHERE lock = site)
"""

_SITES_TO_CRAWL = text(f"""
    SELECT crawl.id, crawl.strategy, free.site, free.best
    FROM crawls AS crawl, LATERAL (
        SELECT site, best FROM crawl_sites WHERE crawl_id = crawl.id AND best IS NOT NULL AND {_IS_FREE}
        ORDER BY best DESC LIMIT :limit
    ) AS free
    WHERE state = 'running' AND budget_left > 0 AND crawl.id = coalesce(CAST(:only AS integer), crawl.id)
    ORDER BY crawl.id, free.best DESC
""")

_SITES_TO_CHECK = text(f"""
    SELECT run.id, free.site
    FROM runs AS run, LATERAL (
        SELECT site FROM (
            SELECT DISTINCT site FROM due_checks WHERE run_id = run.id AND site IS NOT NULL AND not_before <= now()
            ORDER BY site
        ) AS due
        WHERE {_IS_FREE} LIMIT :limit
    ) AS free
    WHERE ended_at IS NULL AND run.id = coalesce(CAST(:only AS integer), run.id)
    ORDER BY run.id
""")

_SITES_TO_COLLECT = text(f"""
    SELECT source_id, site FROM (SELECT DISTINCT source_id, site FROM source_links WHERE site IS NOT NULL) AS due
    WHERE {_IS_FREE} ORDER BY random() LIMIT :limit
""")

_END_CRAWLS = text("""
    WITH idle AS (
        SELECT id, budget_left = 0 AS spent,
            EXISTS (SELECT FROM crawl_sites WHERE crawl_id = crawls.id AND best IS NOT NULL) AS has_links
        FROM crawls
        WHERE state = 'running'
          AND NOT EXISTS (
              SELECT FROM procrastinate_jobs WHERE args @> jsonb_build_object('duty', 'crawl', 'id', crawls.id)
          )
    )
    UPDATE crawls SET state = CASE WHEN has_links THEN 'budget_spent' ELSE 'out_of_links' END, ended_at = now()
    FROM idle WHERE crawls.id = idle.id AND (spent OR NOT has_links)
    RETURNING crawls.id
""")

# Lessons come often while everything is new, and more seldom later.
_DUE_LESSONS = text("""
    UPDATE crawls SET next_lesson = requests + least(greatest(120, requests / 5), 2000)
    WHERE state = 'running' AND strategy = 'focused' AND requests >= next_lesson AND budget_left > 0
      AND id = coalesce(CAST(:only AS integer), id)
      AND NOT EXISTS (SELECT FROM procrastinate_jobs WHERE task_name = 'lesson')
    RETURNING id, discriminator
""")

_RELEASE = text("""
    DELETE FROM procrastinate_jobs
    WHERE queue_name LIKE 'worker-%' AND queue_name NOT IN (
        SELECT 'worker-' || objid FROM pg_locks
        WHERE locktype = 'advisory' AND classid = :kind
          AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
    )
""")

_POSTPONED = text("""
    SELECT site, extract(epoch FROM due_at - now()) FROM crawl_sites LEFT JOIN sites ON name = site
    WHERE crawl_id = :crawl AND best IS NOT NULL ORDER BY due_at NULLS FIRST LIMIT :limit
""")
_VISITING = text("""
    SELECT EXISTS (SELECT FROM procrastinate_jobs WHERE args @> jsonb_build_object('duty', 'crawl', 'id', :crawl))
""")
_BACKLOG = text("""
    SELECT (SELECT count(*) FROM procrastinate_jobs) AS jobs, (SELECT count(*) FROM due_checks) AS checks,
        (SELECT count(*) FROM source_links WHERE site IS NOT NULL) AS news, (SELECT count(*) FROM unscanned) AS scans,
        (SELECT count(*) FROM frontier JOIN crawls ON crawls.id = crawl_id AND state = 'running' AND outcome IS NULL)
            AS addresses
""")


class Duty(StrEnum):
    CHECK = "check"
    COLLECT = "collect"
    CRAWL = "crawl"


class Work(NamedTuple):
    """One crawl, one run of checks, or one source. The id 0 stands for them all."""

    duty: Duty
    id: int = 0


class Turn(NamedTuple):
    work: Work
    site: str
    priority: float = 0
    # A crawl's visit goes on while the site has addresses of this priority.
    bar: float = 0


def next_turns(connection: Connection, places: int, only: Work | None, under_way: Sequence[Turn]) -> list[Turn]:
    """Share the free places among all the work that is going on."""
    asked = {"limit": places + 1, "only": only.id if only and only.id else None}
    ranked: list[tuple[int, Turn]] = []
    if not only or only.duty == Duty.CRAWL:
        for (id, strategy), sites in groupby(connection.execute(_SITES_TO_CRAWL, asked), key=lambda row: row[:2]):
            ranked += enumerate(_crawl_turns(Work(Duty.CRAWL, id), strategy, list(sites), places, under_way))
    if not only or only.duty == Duty.CHECK:
        for id, sites in groupby(connection.execute(_SITES_TO_CHECK, asked), key=lambda row: row.id):
            ranked += enumerate(Turn(Work(Duty.CHECK, id), row.site) for row in sites)
    if not only or only.duty == Duty.COLLECT:
        ranked += enumerate(
            Turn(Work(Duty.COLLECT, id), site) for id, site in connection.execute(_SITES_TO_COLLECT, asked)
        )
    by_site: dict[str, Turn] = {}
    for _, turn in sorted(ranked):
        by_site.setdefault(turn.site, turn)
    return list(by_site.values())[:places]


def _crawl_turns(
    work: Work, strategy: str, free: Sequence[Row[Any]], places: int, under_way: Sequence[Turn]
) -> list[Turn]:
    bar = free[places].best if len(free) > places else _LOWEST
    turns = [Turn(work, row.site, row.best, bar) for row in free[:places]]
    return _held_back(turns, [turn for turn in under_way if turn.work == work]) if strategy == "focused" else turns


def _held_back(turns: list[Turn], under_way: Sequence[Turn]) -> list[Turn]:
    """Keep free places from spending the budget on poor links, while sites that are far better have their turn."""
    floor = min(_GOOD_ENOUGH, _OUTCLASSED * max((turn.priority for turn in (*turns, *under_way)), default=0))
    room = max(0, _OUTCLASSED_PLACES - sum(turn.priority < floor for turn in under_way))
    # Priorities are rough, and a visit for each single address would cost more than the address.
    good = [turn._replace(bar=max(floor, turn.bar) / 3) for turn in turns if turn.priority >= floor]
    return good + [turn._replace(bar=turn.priority / 2) for turn in turns if turn.priority < floor][:room]


def end_crawls(connection: Connection) -> list[int]:
    """End those that have no requests or no addresses left."""
    return list(connection.scalars(_END_CRAWLS))


def backlog(connection: Connection) -> dict[str, int]:
    return connection.execute(_BACKLOG).one()._asdict()


def due_lessons(connection: Connection, only_crawl: int | None) -> list[tuple[int, str]]:
    return [(id, discriminator) for id, discriminator in connection.execute(_DUE_LESSONS, {"only": only_crawl})]


def queue_of(worker: int) -> str:
    return f"worker-{worker}"


def announce(connection: Connection, worker: int) -> None:
    """Mark a worker as alive for as long as this connection is."""
    connection.execute(select(func.pg_advisory_lock(Lock.WORKER, worker)))


def release_dead_workers(connection: Connection) -> None:
    """Free the sites of workers that are gone. A worker's advisory lock ends with it, long before its heartbeat."""
    connection.execute(_RELEASE, {"kind": Lock.WORKER})


def postponed_sites(connection: Connection, crawl_id: int, longer_than: float) -> dict[str, float]:
    """Return a crawl's sites with their waits, if all that it has left is waiting this long."""
    if connection.scalar(_VISITING, {"crawl": crawl_id}):
        return {}
    waits = {site: float(wait or 0) for site, wait in connection.execute(_POSTPONED, {"crawl": crawl_id, "limit": 20})}
    return waits if all(wait > longer_than for wait in waits.values()) else {}
