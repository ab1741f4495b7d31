"""How many layers match: exactly up to some tens of thousands, and from a sample beyond that."""

from collections.abc import Sequence
from typing import NamedTuple

from geosearch.search.matching import Matching
from geosearch.store.words import OF_SERVICE

# A sample that promises this many, from this many pages, leaves no real doubt that there are over 10,000.
_CLEARLY_MANY = 20_000
_WELL_SPREAD = 30
_SAMPLED_PAGES = 500
_MOST_COUNTED = 50_000
_MOST_COUNTED_IN_A_SERVICE = 1000

_DEAD = "SELECT id FROM services WHERE health = 'dead'"


class Estimate(NamedTuple):
    by_part: list[float]
    is_clearly_many: bool


class Count(NamedTuple):
    matched: int
    estimated: bool
    by_service: dict[str, int]


def estimate(matching: Matching) -> Estimate:
    pages = matching.execute("SELECT pg_relation_size('layers') / current_setting('block_size')::int").scalar_one()
    share = _SAMPLED_PAGES / max(pages, _SAMPLED_PAGES)
    counts = ", ".join(f"count(*) FILTER (WHERE {part})" for part in matching.parts)
    spread, *hits = matching.execute(f"""
        SELECT count(DISTINCT (ctid::text::point)[0]), {counts}
        FROM layers TABLESAMPLE SYSTEM ({100 * share}) REPEATABLE (0) WHERE {matching.condition} AND {_alive(matching)}
    """).one()
    by_part = [each / share for each in hits]
    return Estimate(by_part, share < 1 and sum(by_part) >= _CLEARLY_MANY and spread >= _WELL_SPREAD)


def count(matching: Matching, estimate: Estimate, services: Sequence[str]) -> Count:
    """Count all matches, and those of each of these services."""
    matched = round(sum(estimate.by_part))
    if not estimate.is_clearly_many:
        seen, alive, by_service = matching.execute(f"""
            SELECT coalesce(sum(layers), 0), coalesce(sum(layers) FILTER (WHERE {_alive(matching)}), 0),
                json_object_agg(service_id, layers) FILTER (WHERE service_id = ANY({matching.value(list(services))}))
            FROM (
                SELECT service_id, count(*) AS layers
                FROM ({_all(matching)} LIMIT {_MOST_COUNTED}) AS matches GROUP BY 1
            ) AS services
        """).one()
        if seen < _MOST_COUNTED:
            return Count(int(alive), False, by_service or {})
        if alive < _CLEARLY_MANY:  # most are dead, and those that are not still deserve an exact count
            every = f"SELECT count(*) FROM ({_all(matching)}) AS matches WHERE {_alive(matching)}"
            return Count(matching.execute(every).scalar_one(), False, _in_services(matching, services))
        matched = max(matched, int(alive))
    return Count(round(matched, 2 - len(str(matched))), True, _in_services(matching, services))


def facets(matching: Matching) -> dict[str, dict[str, int]]:
    counts: dict[str, dict[str, int]] = {"type": {}, "health": {}}
    for type, health, layers in matching.execute(f"""
        SELECT type, health, sum(layers)::bigint
        FROM (SELECT service_id, count(*) AS layers FROM ({_all(matching)}) AS matches GROUP BY 1) AS counted
        JOIN services ON id = service_id WHERE {_alive(matching)}
        GROUP BY GROUPING SETS (type, health) ORDER BY 3 DESC, 1, 2
    """):
        counts["type" if type else "health"][type or health] = layers
    return counts


def _in_services(matching: Matching, services: Sequence[str]) -> dict[str, int]:
    by_words = f"words @@ ('{OF_SERVICE}' || service.id)::tsquery"
    of_service = by_words if matching.query.wording.wanted else "service_id = service.id"
    return dict(
        matching.execute(f"""
            SELECT id, (
                SELECT count(*) FROM (
                    SELECT FROM layers WHERE {of_service} AND {matching.condition} LIMIT {_MOST_COUNTED_IN_A_SERVICE}
                ) AS matches
            )
            FROM unnest({matching.value(list(services))}::text[]) AS service (id)
        """).all()
    )


def _all(matching: Matching) -> str:
    return " UNION ALL ".join(
        f"SELECT service_id FROM layers WHERE {part} AND {matching.condition}" for part in matching.parts
    )


def _alive(matching: Matching) -> str:
    return f"service_id NOT IN ({_DEAD})" if matching.hides_dead else "true"
