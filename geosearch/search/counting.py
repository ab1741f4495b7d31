"""How many layers match: exactly up to 10,000, and from a sample beyond that."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from geosearch.search.matching import Matching
from geosearch.search.sampling import Sample
from geosearch.store.words import OF_SERVICE

_MOST_COUNTED = 10_000
_MOST_COUNTED_IN_A_SERVICE = 1000


class Count(NamedTuple):
    matched: int
    # Every service's matches, if the count is exact.
    by_service: Counter[str] | None
    # With what the counting has found out.
    sample: Sample


def count(matching: Matching, sample: Sample) -> Count:
    if not sample.is_clearly_many:
        services, rows, in_first = matching.execute(f"""
            SELECT string_agg(service_id, ' '), (array_agg(row) FILTER (WHERE part = 0))::text,
                count(*) FILTER (WHERE part = 0)
            FROM ({_all(matching, sample)} LIMIT {_MOST_COUNTED + 1}) AS matches
        """).one()
        by_service = Counter((services or "").split())
        if by_service.total() <= _MOST_COUNTED:
            # Finding the first part's rows was most of the work, and the ranking need not do it again.
            found = sample.parts[0]._replace(
                matches=in_first, rows=f"ctid = ANY({matching.value(rows or '{}')}::tid[])"
            )
            return Count(by_service.total(), by_service, sample._replace(parts=[found, *sample.parts[1:]]))
    matched = round(sample.matches)
    return Count(max(_MOST_COUNTED + 1, round(matched, 2 - len(str(matched)))), None, sample)


def facets(matching: Matching, sample: Sample) -> dict[str, dict[str, int]]:
    counts: dict[str, dict[str, int]] = {"type": {}, "health": {}}
    for type, health, layers in matching.execute(f"""
        SELECT type, health, sum(layers)::bigint
        FROM (SELECT service_id, count(*) AS layers FROM ({_all(matching, sample)}) AS matches GROUP BY 1) AS counted
        JOIN services ON id = service_id
        GROUP BY GROUPING SETS (type, health) ORDER BY 3 DESC, 1, 2
    """):
        counts["type" if type else "health"][type or health] = layers
    return counts


def in_services(matching: Matching, services: Sequence[str]) -> dict[str, int]:
    """For a query with too many matches to count them all."""
    by_words = f"words @@ ('{OF_SERVICE}' || service.id)::tsquery"
    of_service = by_words if matching.query.wording.wanted else "service_id = service.id"
    counts = matching.execute(f"""
        SELECT id, (
            SELECT count(*) FROM (
                SELECT FROM layers WHERE {of_service} AND {matching.condition} LIMIT {_MOST_COUNTED_IN_A_SERVICE}
            ) AS matches
        )
        FROM unnest({matching.value([*services])}::text[]) AS service (id)
    """)
    return {row.id: row[1] for row in counts}


def _all(matching: Matching, sample: Sample) -> str:
    """World-wide layers come first, being the quickest to count. OFFSET keeps the list of the dead to one reading."""
    of_parts = (
        f"SELECT service_id, ctid AS row, {number} AS part FROM layers WHERE {part.condition} AND {matching.condition}"
        for number, part in enumerate(sample.parts)
    )
    return f"SELECT * FROM ({' UNION ALL '.join(reversed([*of_parts]))} OFFSET 0) AS parts WHERE {matching.alive}"
