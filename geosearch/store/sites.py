"""When each site may next be asked, by anyone. Times are the database's, so workers' clocks need not agree."""

from datetime import timedelta

from sqlalchemy import Connection, Select, Text, bindparam, extract, func, select, text

from geosearch.store.blocks import is_blocked
from geosearch.store.tables.hosts import sites

_SET_DUE = text("""
    INSERT INTO sites (name, due_at) VALUES (:site, clock_timestamp() + make_interval(secs => :seconds))
    ON CONFLICT (name) DO UPDATE SET due_at = excluded.due_at
""")
_SITE = bindparam("site", type_=Text)
_WAIT = select(extract("epoch", sites.c.due_at - func.clock_timestamp())).where(sites.c.name == _SITE)
_STANDING = select(_WAIT.scalar_subquery(), is_blocked(_SITE))


def standing_of(connection: Connection, site: str) -> tuple[float, bool]:
    """Return the seconds until it is due, and whether it is blocked."""
    wait, blocked = connection.execute(_STANDING, {"site": site}).one()
    return float(wait or 0), blocked


def resting_longer_than(seconds: float) -> Select[str]:
    return select(sites.c.name).where(sites.c.due_at > func.now() + timedelta(seconds=seconds))


def set_due(connection: Connection, site: str, seconds: float) -> None:
    connection.execute(_SET_DUE, {"site": site, "seconds": seconds})
