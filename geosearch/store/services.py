"""Reads stored services."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, Row, select

from geosearch.errors import NotFound
from geosearch.ogc.records import Box, ServiceType
from geosearch.store.paging import Slice, one_slice
from geosearch.store.records import LayerRecord, ServiceRecord, ServiceSummary
from geosearch.store.tables import layers, services

_LAYER_COLUMNS = [column for column in layers.c if column.name not in ("footprint", "words")]


def list_services(connection: Connection, type: ServiceType | None, limit: int, offset: int) -> Slice[ServiceSummary]:
    query = select(services).order_by(services.c.site, services.c.id)
    return one_slice(connection, query.where(services.c.type == type) if type else query, ServiceSummary, limit, offset)


def get_service(connection: Connection, id: str) -> ServiceRecord:
    row = connection.execute(select(services).where(services.c.id == id)).first()
    if not row:
        raise NotFound(f"there is no service {id}")
    return _with_layers(connection, row)


def all_services(connection: Connection) -> Iterator[ServiceRecord]:
    query = select(services).order_by(services.c.site, services.c.id).execution_options(yield_per=200)
    for row in connection.execute(query):
        yield _with_layers(connection, row)


def box_of(layer: Row[Any]) -> Box | None:
    return None if layer.west is None else Box(layer.west, layer.south, layer.east, layer.north)


def _layer_record(row: Row[Any]) -> LayerRecord:
    return LayerRecord(
        name=row.name,
        title=row.title,
        abstract=row.abstract,
        keywords=row.keywords,
        bbox=box_of(row),
        crs=row.crs,
        time=row.time_start and (row.time_start, row.time_end),
        tile=row.tile,
    )


def _with_layers(connection: Connection, service: Row[Any]) -> ServiceRecord:
    query = select(*_LAYER_COLUMNS).where(layers.c.service_id == service.id).order_by(layers.c.position)
    return ServiceRecord(**service._asdict(), layers=[_layer_record(row) for row in connection.execute(query)])
