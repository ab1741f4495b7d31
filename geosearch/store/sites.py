"""When each site may next be asked, by anyone. Times are the database's, so workers' clocks need not agree."""

from sqlalchemy import Connection, text

_SET_DUE = text("""
    INSERT INTO sites (name, due_at) VALUES (:site, clock_timestamp() + make_interval(secs => :seconds))
    ON CONFLICT (name) DO UPDATE SET due_at = excluded.due_at
""")
_WAIT = text("SELECT extract(epoch FROM due_at - clock_timestamp()) FROM sites WHERE name = :site")


def seconds_until_due(connection: Connection, site: str) -> float:
    return float(connection.scalar(_WAIT, {"site": site}) or 0)


def set_due(connection: Connection, site: str, seconds: float) -> None:
    connection.execute(_SET_DUE, {"site": site, "seconds": seconds})
