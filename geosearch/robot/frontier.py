"""The addresses that a crawl has met, and which of them wait."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import Connection, bindparam, select, text

from geosearch.ogc.records import ServiceType
from geosearch.robot.entries import Entry, Role
from geosearch.store.bulk import as_json
from geosearch.store.tables import frontier

_FIELDS = [field.name for field in fields(Entry)]
_NAMES = ", ".join(_FIELDS)

_BEST = (
    select(*frontier.c[*_FIELDS])
    .where(frontier.c.crawl_id == bindparam("crawl"), frontier.c.site == bindparam("site"))
    .where(frontier.c.outcome.is_(None))
    .order_by(frontier.c.priority.desc(), frontier.c.position)
    .limit(bindparam("limit"))
)

# A site's entries change only while its row is locked. Taking these locks first, in order, rules out deadlocks.
_LOCK_SITES = text("""
    INSERT INTO crawl_sites AS old (crawl_id, site)
    SELECT :crawl, site FROM json_array_elements_text(:sites) AS site ORDER BY site
    ON CONFLICT (crawl_id, site) DO UPDATE SET best = old.best WHERE false
""")

_UPDATE = text("""
    UPDATE frontier SET (priority, tries, outcome, detail) = (new.priority, new.tries, new.outcome, new.detail)
    FROM json_populate_recordset(NULL::frontier, :rows) AS new
    WHERE frontier.crawl_id = :crawl AND frontier.id = new.id
""")

# The better of two ways to an address stands. A better clue also reopens a question that a poorer one failed with.
_ADD = text(f"""
    INSERT INTO frontier AS old (crawl_id, site, {_NAMES})
    SELECT :crawl, site, {_NAMES} FROM json_populate_recordset(NULL::frontier, :rows)
    ON CONFLICT (crawl_id, id) DO UPDATE SET ({_NAMES}) = ({", ".join(f"excluded.{name}" for name in _FIELDS)})
    WHERE excluded.priority > old.priority
      AND (old.outcome IS NULL
           OR old.ask IS NOT NULL AND old.outcome IN ('not_a_service', 'http_error', 'server_error'))
""")

_RANK_SITES = text("""
    UPDATE crawl_sites AS s
    SET best = (SELECT max(priority) FROM frontier WHERE crawl_id = s.crawl_id AND site = s.site AND outcome IS NULL)
    WHERE crawl_id = :crawl AND site = ANY(ARRAY(SELECT json_array_elements_text(:sites)))
""")


def best_entries(connection: Connection, crawl_id: int, site: str, limit: int) -> list[Entry]:
    """Return a site's best waiting entries. They need no claim: only the one visit to the site works on them."""
    entries = [Entry(*row) for row in connection.execute(_BEST, {"crawl": crawl_id, "site": site, "limit": limit})]
    for entry in entries:
        entry.role, entry.ask = Role(entry.role), entry.ask and ServiceType(entry.ask)
    return entries


def record(connection: Connection, crawl_id: int, changed: Sequence[Entry], met: Iterable[Entry]) -> None:
    """Store what became of some entries, and add those that they led to."""
    new: dict[str, Entry] = {}
    for entry in met:
        if entry.id not in new or entry.priority > new[entry.id].priority:
            new[entry.id] = entry
    new_rows, changed_rows = list(map(_row, new.values())), list(map(_row, changed))
    touched = {"crawl": crawl_id, "sites": as_json(list({row["site"] for row in (*new_rows, *changed_rows)}))}
    connection.execute(_LOCK_SITES, touched)
    if changed_rows:
        connection.execute(_UPDATE, {"crawl": crawl_id, "rows": as_json(changed_rows)})
    if new_rows:
        connection.execute(_ADD, {"crawl": crawl_id, "rows": as_json(new_rows)})
    connection.execute(_RANK_SITES, touched)


def _row(entry: Entry) -> dict[str, Any]:
    return {"site": entry.site} | {name: getattr(entry, name) for name in _FIELDS}
