"""The addresses that a crawl has met, and which of them wait."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from sqlalchemy import Connection, text

from geosearch.ogc.records import ServiceType
from geosearch.robot.entries import Entry, Role
from geosearch.store.bulk import as_json

_FIELDS = [field.name for field in fields(Entry)]
COLUMNS = ", ".join(_FIELDS)

_BEST = text(f"""
    SELECT {COLUMNS} FROM frontier WHERE crawl_id = :crawl AND site = :site AND outcome IS NULL
    ORDER BY priority DESC, position LIMIT :limit
""")

_KNOWN = text("""
    SELECT id, outcome IS NULL, weight, context, site_depth, parent, label FROM frontier
    WHERE crawl_id = :crawl AND id = ANY(CAST(:ids AS bigint[]))
""")

_ENTRY = text(f"SELECT {COLUMNS} FROM frontier WHERE id = :id AND crawl_id = :crawl")
_WAITING_LINKS = text(f"""
    SELECT {COLUMNS} FROM frontier WHERE crawl_id = :crawl AND parent = :id AND outcome IS NULL AND role = 'page'
""")

# A site's entries change only while its row is locked. Taking these locks first, in order, rules out deadlocks.
_LOCK_SITES = text("""
    INSERT INTO crawl_sites AS old (crawl_id, site)
    SELECT :crawl, site FROM json_array_elements_text(:sites) AS site ORDER BY site
    ON CONFLICT (crawl_id, site) DO UPDATE SET best = old.best WHERE false
""")

# Written as an insert, which always finds its rows by key, whatever the planner believes of a young table.
_WRITE = f"""
    INSERT INTO frontier AS old (crawl_id, {COLUMNS})
    SELECT :crawl, {COLUMNS} FROM json_populate_recordset(NULL::frontier, :rows)
    ON CONFLICT (id, crawl_id) DO UPDATE
"""

_UPDATE = text(f"""{_WRITE}
    SET (score, priority, tries, terms, outcome, detail, position) = (
        excluded.score, excluded.priority, excluded.tries, excluded.terms, excluded.outcome, excluded.detail,
        CASE WHEN excluded.outcome IS NULL THEN old.position ELSE excluded.position END
    )
""")

# The better of two ways to an address stands. A link reopens a question that a guess or a vaguer link failed with.
_ADD = text(f"""{_WRITE}
    SET ({COLUMNS}) = ({", ".join(f"excluded.{name}" for name in _FIELDS)})
    WHERE old.outcome IS NULL
        AND (excluded.priority > old.priority OR old.role = 'page' AND excluded.weight > old.weight)
       OR excluded.role = 'candidate' AND old.outcome NOT IN ('service', 'moved') AND (
           old.role IN ('guess', 'sibling')
           OR excluded.url ~* 'request=(get)?capabilities' AND old.url !~* 'request=(get)?capabilities'
       )
""")

_RESCORE = text(f"""{_WRITE}
    SET (context, weight, score, priority)
        = (excluded.context, excluded.weight, excluded.score, old.priority * excluded.score / old.score)
    WHERE old.outcome IS NULL AND old.score > 0
""")

_RANK_SITES = text("""
    UPDATE crawl_sites AS s
    SET best = (SELECT max(priority) FROM frontier WHERE crawl_id = s.crawl_id AND site = s.site AND outcome IS NULL)
    WHERE crawl_id = :crawl AND site = ANY(ARRAY(SELECT json_array_elements_text(:sites)))
""")


def entries(rows: Iterable[Sequence[Any]]) -> list[Entry]:
    """Turn rows of COLUMNS into entries."""
    found = [Entry(*row) for row in rows]
    for entry in found:
        entry.role, entry.ask = Role(entry.role), entry.ask and ServiceType(entry.ask)
    return found


def best_entries(connection: Connection, crawl_id: int, site: str, limit: int) -> list[Entry]:
    """Return a site's best waiting entries. They need no claim: only the one visit to the site works on them."""
    return entries(connection.execute(_BEST, {"crawl": crawl_id, "site": site, "limit": limit}))


def entry_by_id(connection: Connection, crawl_id: int, id: int) -> Entry:
    return entries(connection.execute(_ENTRY, {"crawl": crawl_id, "id": id}))[0]


def waiting_links(connection: Connection, crawl_id: int, page_id: int) -> list[Entry]:
    return entries(connection.execute(_WAITING_LINKS, {"crawl": crawl_id, "id": page_id}))


class Met(NamedTuple):
    waits: bool
    weight: float = 0
    context: float = 0
    site_depth: int = 0
    parent: int | None = None
    label: str = ""


def known(connection: Connection, crawl_id: int, ids: Collection[int]) -> dict[int, Met]:
    """Return those that were met before."""
    asked = {"crawl": crawl_id, "ids": f"{{{','.join(map(str, ids))}}}"}
    return {id: Met(*rest) for id, *rest in connection.execute(_KNOWN, asked)} if ids else {}


def record(connection: Connection, crawl_id: int, changed: Sequence[Entry], met: Iterable[Entry]) -> None:
    """Store what became of some entries, and add those that they led to."""
    new: dict[int, Entry] = {}
    for entry in met:
        if entry.id not in new or entry.priority > new[entry.id].priority:
            new[entry.id] = entry
    touched = _lock_sites(connection, crawl_id, [*changed, *new.values()])
    if changed:
        connection.execute(_UPDATE, {"crawl": crawl_id, "rows": as_json(changed)})
    if new:
        connection.execute(_ADD, {"crawl": crawl_id, "rows": as_json(list(new.values()))})
    connection.execute(_RANK_SITES, touched)


def rescore(connection: Connection, crawl_id: int, scored: Sequence[Entry]) -> None:
    touched = _lock_sites(connection, crawl_id, scored)
    connection.execute(_RESCORE, {"crawl": crawl_id, "rows": as_json(scored)})
    connection.execute(_RANK_SITES, touched)


def _lock_sites(connection: Connection, crawl_id: int, of: Sequence[Entry]) -> dict[str, Any]:
    touched = {"crawl": crawl_id, "sites": as_json(list({entry.site for entry in of}))}
    connection.execute(_LOCK_SITES, touched)
    return touched
