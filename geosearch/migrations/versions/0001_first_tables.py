"""The first tables, and Procrastinate's."""

import sqlalchemy as sa
from alembic import op
from geoalchemy2 import Geometry
from procrastinate.schema import SchemaManager
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.execute("CREATE EXTENSION IF NOT EXISTS postgis")
    op.execute("CREATE EXTENSION IF NOT EXISTS btree_gist")
    op.execute(SchemaManager.get_schema())
    op.create_table(
        "crawls",
        sa.Column("id", sa.Integer(), sa.Identity(always=False), nullable=False),
        sa.Column("seeds", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("strategy", sa.Text(), nullable=False),
        sa.Column("discriminator", sa.Text(), nullable=False),
        sa.Column("same_host", sa.Boolean(), nullable=False),
        sa.Column("access", postgresql.JSONB(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("requests", sa.Integer(), server_default="0", nullable=False),
        sa.Column("barren_requests", sa.Integer(), server_default="0", nullable=False),
        sa.Column("next_lesson", sa.Integer(), server_default="50", nullable=False),
        sa.Column("budget_left", sa.Integer(), nullable=False),
        sa.Column("last_grant", sa.Integer(), server_default="0", nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "knowledge",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.Column("learnt_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "pages",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("length", sa.Integer(), nullable=False),
        sa.Column("internal_links", sa.Integer(), nullable=False),
        sa.Column("external_links", sa.Integer(), nullable=False),
        sa.Column("fetched_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("pages_by_site", "pages", ["site"])
    op.create_index("pages_by_time", "pages", ["fetched_at"])
    op.create_table(
        "sites",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "crawl_sites",
        sa.Column("crawl_id", sa.Integer(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("best", sa.Double(), nullable=True),
        sa.Column("pages", sa.Integer(), server_default="0", nullable=False),
        sa.Column("tallies", postgresql.JSON(), server_default="{}", nullable=False),
        sa.ForeignKeyConstraint(["crawl_id"], ["crawls.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("crawl_id", "site"),
    )
    op.create_index(
        "crawl_sites_by_best",
        "crawl_sites",
        ["crawl_id", sa.literal_column("best DESC")],
        postgresql_where=sa.text("best IS NOT NULL"),
    )
    op.create_table(
        "frontier",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("crawl_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("ask", sa.Text(), nullable=True),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("found_on", sa.Text(), nullable=True),
        sa.Column("parent", sa.BigInteger(), nullable=True),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("site_depth", sa.Integer(), nullable=False),
        sa.Column("context", sa.Double(), nullable=False),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("priority", sa.Double(), nullable=False),
        sa.Column("redirects", sa.Integer(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("empty_pages", sa.Integer(), nullable=False),
        sa.Column("fallback_url", sa.Text(), nullable=True),
        sa.Column("terms", postgresql.JSON(), nullable=True),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["crawl_id"], ["crawls.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", "crawl_id"),
    )
    op.create_index(
        "frontier_done", "frontier", ["crawl_id", "outcome"], postgresql_where=sa.text("outcome IS NOT NULL")
    )
    op.create_index(
        "frontier_waiting",
        "frontier",
        ["crawl_id", "site", sa.literal_column("priority DESC"), "position"],
        postgresql_where=sa.text("outcome IS NULL"),
    )
    op.create_table(
        "robots",
        sa.Column("crawl_id", sa.Integer(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["crawl_id"], ["crawls.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("crawl_id", "origin"),
    )
    op.create_index("robots_by_site", "robots", ["crawl_id", "site"])
    op.create_table(
        "services",
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("request_url", sa.Text(), nullable=False),
        sa.Column("needs_key", sa.Boolean(), nullable=False),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("abstract", sa.Text(), nullable=True),
        sa.Column("keywords", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("provider", sa.Text(), nullable=True),
        sa.Column("access_constraints", sa.Text(), nullable=True),
        sa.Column("fees", sa.Text(), nullable=True),
        sa.Column("crs", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("formats", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("advertised_url", sa.Text(), nullable=True),
        sa.Column("warnings", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("layer_count", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("health", sa.Text(), nullable=False),
        sa.Column("found_on", sa.Text(), nullable=True),
        sa.Column("crawl_id", sa.Integer(), nullable=True),
        sa.Column("first_seen", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.ForeignKeyConstraint(["crawl_id"], ["crawls.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("services_by_health", "services", ["health", "id"])
    op.create_index("services_by_site", "services", ["site"])
    op.create_table(
        "layers",
        sa.Column("west", sa.Double(), nullable=True),
        sa.Column("south", sa.Double(), nullable=True),
        sa.Column("east", sa.Double(), nullable=True),
        sa.Column("north", sa.Double(), nullable=True),
        sa.Column(
            "far_east",
            sa.Double(),
            sa.Computed("east + CASE WHEN west > east THEN 360 ELSE 0 END", persisted=True),
            nullable=True,
        ),
        sa.Column(
            "size",
            sa.Double(),
            sa.Computed(
                "ln((east + CASE WHEN west > east THEN 360 ELSE 0 END - west + 0.001) * (north - south + 0.001))",
                persisted=True,
            ),
            nullable=True,
        ),
        sa.Column("merit", sa.Double(), nullable=False),
        sa.Column("likeness", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("is_copy", sa.Boolean(), server_default="false", nullable=False),
        sa.Column("id", sa.Text(collation="C"), nullable=False),
        sa.Column("service_id", sa.Text(collation="C"), nullable=False),
        sa.Column("words", postgresql.TSVECTOR(), nullable=False),
        sa.Column(
            "footprint",
            Geometry("POLYGON", srid=4326, spatial_index=False),
            sa.Computed(
                "ST_MakeEnvelope(west, south, east + CASE WHEN west > east THEN 360 ELSE 0 END, north, 4326)",
                persisted=True,
            ),
            nullable=True,
        ),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("abstract", sa.Text(), nullable=True),
        sa.Column("keywords", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("crs", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("time_start", sa.DateTime(timezone=True), nullable=True),
        sa.Column("time_end", sa.DateTime(timezone=True), nullable=True),
        sa.Column("tile", postgresql.JSONB(), nullable=True),
        sa.ForeignKeyConstraint(["service_id"], ["services.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("layers_by_likeness", "layers", ["likeness"])
    op.create_index("layers_by_merit", "layers", ["merit"])
    op.create_index("layers_by_service", "layers", ["service_id", "position"])
    op.create_index("layers_by_words", "layers", ["words"], postgresql_using="gin")
    op.create_index(
        "local_layers",
        "layers",
        ["footprint", "size"],
        postgresql_using="gist",
        postgresql_where=sa.text("size <= 10.7"),
    )
    op.create_index("world_layers_by_merit", "layers", ["merit"], postgresql_where=sa.text("size > 10.7"))
    op.create_index(
        "world_layers_by_words", "layers", ["words"], postgresql_using="gin", postgresql_where=sa.text("size > 10.7")
    )
    # The planner has to know how common each word is, to choose between the indexes.
    op.execute("ALTER TABLE layers ALTER words SET STATISTICS 400")
