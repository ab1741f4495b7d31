"""The search itself."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, cast, func, literal, or_, select
from sqlalchemy.dialects.postgresql import TSQUERY

from geosearch.ogc.boxes import width
from geosearch.ogc.records import Box
from geosearch.search.features import Feature
from geosearch.search.query import Query
from geosearch.store.paging import Slice
from geosearch.store.services import LAYER_COLUMNS
from geosearch.store.tables import layers, services
from geosearch.text.tokens import tokens

# Points and lines get this side, in degrees, or they would overlap nothing.
_LEAST_SIDE = 0.01
_OF_SERVICE = [
    *services.c["provider", "needs_key", "health"],
    *(column.label(f"service_{column.name}") for column in services.c["type", "url", "title"]),
]


def search(connection: Connection, query: Query, seconds: float) -> Slice[Feature]:
    connection.execute(select(func.set_config("statement_timeout", f"{seconds * 1000:.0f}", True)))
    conditions: list[ColumnElement[bool]] = []
    score: ColumnElement[Any] = literal(1.0)
    if query.text.strip():
        words = cast(" & ".join(f"'{word}'" for word in tokens(query.text)), TSQUERY)
        conditions.append(layers.c.words.bool_op("@@")(words))
        score = func.ts_rank(layers.c.words, words)
    if query.box:
        conditions.append(or_(*(layers.c.footprint.intersects(copy) for copy in _copies(query.box))))
    if query.type:
        conditions.append(services.c.type == query.type)
    if query.service:
        conditions.append(services.c.id == query.service)
    else:
        conditions.append(~layers.c.is_copy)
    score = (score * _fit(query.box)).label("score")
    matches = select().select_from(layers.join(services)).where(*conditions)
    best = matches.add_columns(*LAYER_COLUMNS, *_OF_SERVICE, score).order_by(score.desc(), layers.c.id)
    rows = connection.execute(best.limit(query.limit).offset(query.offset))
    return Slice([Feature.of(row) for row in rows], connection.execute(matches.add_columns(func.count())).scalar_one())


def _copies(box: Box) -> list[ColumnElement[Any]]:
    """A footprint across 180° runs on past it, so a box is also tried a turn to each side."""
    return [
        func.ST_MakeEnvelope(box.west + turn, box.south, box.west + width(box) + turn, box.north, 4326)
        for turn in (-360, 0, 360)
    ]


def _fit(box: Box | None) -> ColumnElement[Any]:
    """How alike a footprint and the box are, from 0 to 1. With no box, smaller is a little better."""
    footprint = func.ST_Expand(layers.c.footprint, _LEAST_SIDE / 2)
    area = func.ST_Area(footprint)
    if not box:
        return 1 - func.least(func.coalesce(area / (360 * 180), 1), 1) / 10
    copies = [func.ST_Expand(copy, _LEAST_SIDE / 2) for copy in _copies(box)]
    shared = func.least(area, sum(func.ST_Area(func.ST_Intersection(footprint, copy)) for copy in copies))
    return func.sqrt(func.sqrt(shared / (area + func.ST_Area(copies[1]) - shared)))
