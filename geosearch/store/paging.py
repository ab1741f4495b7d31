from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel
from sqlalchemy import Connection, Select, func, select

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


class Slice(NamedTuple, Generic[T]):
    items: list[T]
    total: int


def one_slice(
    connection: Connection, query: Select[*tuple[Any, ...]], model: type[M], limit: int, offset: int
) -> Slice[M]:
    total = connection.execute(select(func.count()).select_from(query.order_by(None).subquery())).scalar_one()
    rows = connection.execute(query.limit(limit).offset(offset))
    return Slice([model.model_validate(row._asdict()) for row in rows], total)
