"""What every visit to a site keeps to, whatever it is for."""

from sqlalchemy import (
    BigInteger,
    Column,
    Table,
    Text,
    func,
)

from geosearch.store.tables.columns import Moment, metadata, required

sites = Table(
    "sites",
    metadata,
    Column("name", Text, primary_key=True),
    required("due_at", Moment),
)

robots_files = Table(
    "robots_files",
    metadata,
    Column("site", Text, primary_key=True),
    # The crawl or other work that fetched it. Each asks afresh, by its own access rules.
    Column("reader", Text, primary_key=True),
    Column("origin", Text, primary_key=True),
    # The rules or, with a failure, why they could not be had.
    required("text", Text),
    Column("failure", Text),
    required("expires_at", Moment),
)

blocks = Table(
    "blocks",
    metadata,
    Column("host", Text, primary_key=True),
    required("blocked_at", Moment, func.now()),
)

fetch_counts = Table(
    "fetch_counts",
    metadata,
    Column("outcome", Text, primary_key=True),
    required("fetches", BigInteger),
)
