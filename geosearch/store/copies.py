"""One server often offers the same layer at several addresses, as GeoServer does at /ows, /wms and each workspace.

Every address stays a service of its own. Of each set of alike layers, all but one are marked as copies.
"""

from collections.abc import Sequence
from hashlib import blake2b

from sqlalchemy import Connection, text

from geosearch.ogc.addresses import identity
from geosearch.ogc.records import Layer, ServiceType

# Two services are one server's if they share a title, or if one lies in the other's folder or below it.
# The original is on the one that works, needs no key, offers the most, and has the shortest address.
_MARK = text("""
    WITH suspects AS (
        SELECT DISTINCT likeness FROM layers WHERE service_id = ANY(:changed)
        UNION
        SELECT likeness FROM layers JOIN services ON services.id = service_id WHERE site = ANY(:sites) AND is_copy
    ), alike AS (
        SELECT layers.id, likeness, is_copy, service_id, services.title,
            regexp_replace(split_part(url, '?', 1), '^https?:|[^/]*/?$', '', 'g') AS folder,
            dense_rank() OVER (
                PARTITION BY likeness
                ORDER BY health IN ('dead', 'broken', 'restricted'), needs_key,
                    layer_count DESC, length(url), service_id
            ) AS rank
        FROM suspects JOIN layers USING (likeness) JOIN services ON services.id = service_id
    ), verdicts AS (
        SELECT id, is_copy, rank > 1 AND EXISTS (
            SELECT FROM alike AS better
            WHERE better.likeness = alike.likeness AND better.rank < alike.rank
              AND (better.title = alike.title OR better.folder ^@ alike.folder OR alike.folder ^@ better.folder)
        ) AS should_be
        FROM alike
    )
    UPDATE layers SET is_copy = should_be FROM verdicts WHERE layers.id = verdicts.id AND verdicts.is_copy <> should_be
""")


def server_of(type: ServiceType, url: str) -> str:
    """Return a service's identity less its path. Its query stays, since `map=` names another source of data."""
    address, _, query = identity(type, url).partition("?")
    return f"{address.partition('/')[0].replace(' www.', ' ')}?{query}"


def likeness(server: str, layer: Layer) -> int:
    # Within its own workspace, a layer loses the prefix of its name.
    name = layer.name.rpartition(":")[2]
    box = layer.bbox and [round(side, 4) + 0.0 for side in layer.bbox]
    described = repr((server, name, (layer.title or layer.name).removeprefix(layer.name), layer.abstract, box))
    return int.from_bytes(blake2b(described.encode(), digest_size=8).digest(), signed=True)


def mark_copies(connection: Connection, changed_services: Sequence[str], sites: Sequence[str]) -> None:
    """Judge the layers of services that changed, and the copies on sites where an original may have gone."""
    connection.execute(_MARK, {"changed": list(changed_services), "sites": list(sites)})
