"""A layer as a GeoJSON feature."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field
from sqlalchemy import Row

from geosearch.ogc.boxes import width
from geosearch.ogc.records import Box, ServiceType
from geosearch.store.records import Health


class Polygon(BaseModel):
    type: Literal["Polygon"] = "Polygon"
    coordinates: list[list[tuple[float, float]]]

    @classmethod
    def of(cls, box: Box) -> Self:
        """QGIS reads only a single ring that starts in the south-west, so one across 180° runs on past it."""
        west, south, east, north = box
        east = west + width(box) if west > east else east
        return cls(coordinates=[[(west, south), (east, south), (east, north), (west, north), (west, south)]])


class Properties(BaseModel):
    name: str = Field(description="What to ask the service for.")
    title: str
    abstract: str | None
    keywords: list[str]
    time_start: datetime | None
    time_end: datetime | None
    service_id: str
    service_type: ServiceType
    service_url: str = Field(description="The address to give a GIS client.")
    service_title: str | None
    provider: str | None
    needs_key: bool
    health: Health
    score: float


class Feature(BaseModel):
    type: Literal["Feature"] = "Feature"
    id: str
    bbox: tuple[float, float, float, float] | None = Field(None, exclude_if=lambda bbox: bbox is None)
    geometry: Polygon | None
    properties: Properties

    @classmethod
    def of(cls, row: Row[Any]) -> Self:
        box = None if row.west is None else Box(row.west, row.south, row.east, row.north)
        properties = Properties(**row._asdict() | {"title": row.title or row.name})
        return cls(id=row.id, bbox=box, geometry=box and Polygon.of(box), properties=properties)
