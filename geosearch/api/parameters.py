"""Parameters that several routes take."""

from typing import Annotated

from fastapi import Query
from pydantic import BeforeValidator

from geosearch.ogc.records import ServiceType

TypeFilter = Annotated[
    ServiceType | None,
    BeforeValidator(lambda name: name.upper() or None),
    Query(description="Only this type of service.", examples=["WMS"]),
]
