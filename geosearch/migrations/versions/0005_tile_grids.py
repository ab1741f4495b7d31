"""The levels of tile grids, which previews need."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("services", sa.Column("grids", postgresql.JSONB(), server_default="[]", nullable=False))
