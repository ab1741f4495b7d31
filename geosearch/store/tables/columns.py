"""What the tables have in common."""

from typing import Any

from sqlalchemy import (
    Column,
    DateTime,
    ForeignKey,
    Identity,
    Integer,
    MetaData,
    Text,
)

metadata = MetaData()

# Ranking sorts by ids, which is quickest byte by byte.
Id = Text(collation="C")
Moment = DateTime(timezone=True)


def required(name: str, type: Any, default: Any = None) -> Column[Any]:
    return Column(name, type, nullable=False, server_default=default)


def serial(type: type[Integer] = Integer) -> Column[int]:
    return Column("id", type, Identity(), primary_key=True)


def owned_by(owner: str, *, table: str | None = None, primary_key: bool = False) -> Column[Any]:
    """The id of a row with which this one goes."""
    key = ForeignKey(f"{table or f'{owner}s'}.id", ondelete="CASCADE")
    return Column(f"{owner}_id", key, nullable=False, primary_key=primary_key)
