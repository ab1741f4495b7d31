"""The tables as they are today. Every change here needs a migration."""

from typing import Any

from geoalchemy2 import Geometry
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Computed,
    DateTime,
    Double,
    ForeignKey,
    Identity,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    Uuid,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSON, JSONB, TSVECTOR

metadata = MetaData()

LEAST_SIDE = 0.001
# From about two thirds of the globe.
IS_WORLD_WIDE, IS_LOCAL = "size > 10.7", "size <= 10.7"


def _required(name: str, type: Any, default: Any = None) -> Column[Any]:
    return Column(name, type, nullable=False, server_default=default)


def _of_crawl() -> Column[int]:
    return Column("crawl_id", ForeignKey("crawls.id", ondelete="CASCADE"), primary_key=True)


# Ranking sorts by ids, which is quickest byte by byte.
_Id = Text(collation="C")
_EAST = "east + CASE WHEN west > east THEN 360 ELSE 0 END"
_Moment = DateTime(timezone=True)

services = Table(
    "services",
    metadata,
    Column("id", _Id, primary_key=True),
    _required("type", Text),
    _required("url", Text),
    _required("site", Text),
    # The request that was answered, with any password or key. It is never shown.
    _required("request_url", Text),
    _required("needs_key", Boolean),
    Column("version", Text),
    Column("title", Text),
    Column("abstract", Text),
    _required("keywords", ARRAY(Text)),
    Column("provider", Text),
    Column("access_constraints", Text),
    Column("fees", Text),
    _required("crs", ARRAY(Text)),
    _required("formats", ARRAY(Text)),
    Column("advertised_url", Text),
    _required("warnings", ARRAY(Text)),
    _required("layer_count", Integer),
    # Of its layers, so that saving the same ones again touches none of them.
    _required("digest", Text),
    _required("health", Text),
    Column("found_on", Text),
    # The crawl that last confirmed it, whose access rules later requests keep to.
    Column("crawl_id", ForeignKey("crawls.id", ondelete="SET NULL")),
    _required("first_seen", _Moment, func.now()),
    Index("services_by_site", "site"),
    Index("services_by_health", "health", "id"),
)

# What search reads comes first, since PostgreSQL steps through a row's columns in order.
layers = Table(
    "layers",
    metadata,
    *(Column(side, Double) for side in ("west", "south", "east", "north")),
    # A box across 180° stays in one piece, by running on past it.
    Column("far_east", Double, Computed(_EAST, True)),
    # The logarithm of the footprint's area, with a least side for points and lines.
    Column("size", Double, Computed(f"ln(({_EAST} - west + {LEAST_SIDE}) * (north - south + {LEAST_SIDE}))", True)),
    # What puts a layer first among equals, whatever the query.
    _required("merit", Double),
    # The same for layers of one server that are described alike, of which search shows the one that is no copy.
    _required("likeness", BigInteger),
    _required("position", Integer),
    _required("is_copy", Boolean, "false"),
    Column("id", _Id, primary_key=True),
    Column("service_id", ForeignKey("services.id", ondelete="CASCADE"), nullable=False),
    _required("words", TSVECTOR),
    Column(
        "footprint",
        Geometry("POLYGON", srid=4326, spatial_index=False),
        Computed(f"ST_MakeEnvelope(west, south, {_EAST}, north, 4326)", True),
    ),
    _required("name", Text),
    Column("title", Text),
    Column("abstract", Text),
    _required("keywords", ARRAY(Text)),
    _required("crs", ARRAY(Text)),
    Column("time_start", _Moment),
    Column("time_end", _Moment),
    # Of a tiled layer: what it takes to ask for one of its tiles.
    Column("tile", JSONB),
    Index("layers_by_service", "service_id", "position"),
    Index("layers_by_likeness", "likeness"),
    Index("layers_by_merit", "merit"),
    Index("layers_by_words", "words", postgresql_using="gin"),
    # World-wide layers meet every box, and are kept apart so that they slow no search for the others.
    Index("local_layers", "footprint", "size", postgresql_using="gist", postgresql_where=text(IS_LOCAL)),
    Index("world_layers_by_merit", "merit", postgresql_where=text(IS_WORLD_WIDE)),
    Index("world_layers_by_words", "words", postgresql_using="gin", postgresql_where=text(IS_WORLD_WIDE)),
)

pages = Table(
    "pages",
    metadata,
    Column("id", Uuid, primary_key=True),
    _required("url", Text),
    _required("site", Text),
    _required("title", Text),
    _required("text", Text),
    _required("length", Integer),
    _required("internal_links", Integer),
    _required("external_links", Integer),
    _required("fetched_at", _Moment),
    Index("pages_by_site", "site"),
    Index("pages_by_time", "fetched_at"),
)

sites = Table(
    "sites",
    metadata,
    Column("name", Text, primary_key=True),
    _required("due_at", _Moment),
)

crawls = Table(
    "crawls",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    _required("seeds", ARRAY(Text)),
    _required("strategy", Text),
    _required("discriminator", Text),
    _required("same_host", Boolean),
    _required("access", JSONB),
    _required("state", Text),
    _required("requests", Integer, "0"),
    # Since the last service was found.
    _required("barren_requests", Integer, "0"),
    # The number of requests at which it next learns from itself.
    _required("next_lesson", Integer, "50"),
    # Neither spent nor reserved by a visit.
    _required("budget_left", Integer),
    _required("last_grant", Integer, "0"),
    _required("started_at", _Moment, func.now()),
    Column("ended_at", _Moment),
)

crawl_sites = Table(
    "crawl_sites",
    metadata,
    _of_crawl(),
    Column("site", Text, primary_key=True),
    # The highest priority among its waiting addresses, or null when none waits.
    Column("best", Double),
    _required("pages", Integer, "0"),
    # What each pattern of address has yielded.
    _required("tallies", JSON, "{}"),
    Index("crawl_sites_by_best", "crawl_id", text("best DESC"), postgresql_where=text("best IS NOT NULL")),
)

frontier = Table(
    "frontier",
    metadata,
    # The id comes first in the key, or a table too young for statistics is read through by crawl.
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    _of_crawl(),
    # The order in which it was met and, once it is done, in which it was done.
    Column("position", BigInteger, Identity()),
    _required("url", Text),
    _required("site", Text),
    _required("role", Text),
    Column("ask", Text),
    _required("label", Text),
    Column("found_on", Text),
    Column("parent", BigInteger),
    _required("depth", Integer),
    _required("site_depth", Integer),
    _required("context", Double),
    _required("weight", Double),
    _required("score", Double),
    _required("priority", Double),
    _required("redirects", Integer),
    _required("tries", Integer),
    _required("empty_pages", Integer),
    Column("fallback_url", Text),
    Column("terms", JSON),
    # Null while it waits.
    Column("outcome", Text),
    Column("detail", Text),
    Index(
        "frontier_waiting",
        "crawl_id",
        "site",
        text("priority DESC"),
        "position",
        postgresql_where=text("outcome IS NULL"),
    ),
    Index("frontier_done", "crawl_id", "outcome", postgresql_where=text("outcome IS NOT NULL")),
)

robots = Table(
    "robots",
    metadata,
    _of_crawl(),
    Column("origin", Text, primary_key=True),
    _required("site", Text),
    # The rules or, with a failure, why they could not be had.
    _required("text", Text),
    Column("failure", Text),
    _required("expires_at", _Moment),
    Index("robots_by_site", "crawl_id", "site"),
)

knowledge = Table(
    "knowledge",
    metadata,
    # Of the discriminator.
    Column("name", Text, primary_key=True),
    _required("data", LargeBinary),
    _required("learnt_at", _Moment),
)
