"""Decides which sites are visited next.

The frontier holds the backlog. The queue holds only the visits that are about to run, at most one to a site, which
keeps it fast and lets every choice use the latest priorities.
"""

from typing import NamedTuple

from sqlalchemy import Connection, func, select, text

from geosearch.store.locks import Lock

_LOWEST = -1e300

_FREE_SITES = text("""
    SELECT crawl.id, free.site, free.best
    FROM crawls AS crawl, LATERAL (
        SELECT site, best FROM crawl_sites
        WHERE crawl_id = crawl.id AND best IS NOT NULL
          AND NOT EXISTS (SELECT FROM sites WHERE name = site AND due_at > now())
          AND NOT EXISTS (SELECT FROM procrastinate_jobs WHERE lock = site)
        ORDER BY best DESC LIMIT :limit
    ) AS free
    WHERE state = 'running' AND budget_left > 0 AND crawl.id = coalesce(CAST(:only AS integer), crawl.id)
    ORDER BY crawl.id, free.best DESC
""")

_END_CRAWLS = text("""
    WITH idle AS (
        SELECT id, budget_left = 0 AS spent,
            EXISTS (SELECT FROM crawl_sites WHERE crawl_id = crawls.id AND best IS NOT NULL) AS has_links
        FROM crawls
        WHERE state = 'running'
          AND NOT EXISTS (SELECT FROM procrastinate_jobs WHERE CAST(args ->> 'crawl_id' AS integer) = crawls.id)
    )
    UPDATE crawls SET state = CASE WHEN has_links THEN 'budget_spent' ELSE 'out_of_links' END, ended_at = now()
    FROM idle WHERE crawls.id = idle.id AND (spent OR NOT has_links)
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
_VISITING = text("SELECT EXISTS (SELECT FROM procrastinate_jobs WHERE CAST(args ->> 'crawl_id' AS integer) = :crawl)")


class Turn(NamedTuple):
    crawl_id: int
    site: str
    bar: float


def next_turns(connection: Connection, places: int, only_crawl: int | None) -> list[Turn]:
    """Share the free places among the running crawls, and end those that have nothing more to do."""
    by_crawl: dict[int, list[tuple[str, float]]] = {}
    for crawl_id, site, best in connection.execute(_FREE_SITES, {"limit": places + 1, "only": only_crawl}):
        by_crawl.setdefault(crawl_id, []).append((site, best))
    connection.execute(_END_CRAWLS)
    ranked = [
        (rank, Turn(crawl_id, site, bar=free[places][1] if len(free) > places else _LOWEST))
        for crawl_id, free in by_crawl.items()
        for rank, (site, _) in enumerate(free[:places])
    ]
    by_site: dict[str, Turn] = {}
    for _, turn in sorted(ranked):
        by_site.setdefault(turn.site, turn)
    return list(by_site.values())[:places]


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
