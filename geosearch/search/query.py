"""What is asked for, checked against the limits."""

from dataclasses import dataclass
from typing import Self

from geosearch.errors import BadParameter
from geosearch.ogc.boxes import parse_box
from geosearch.ogc.records import Box, ServiceType
from geosearch.settings import Settings


@dataclass(frozen=True)
class Query:
    text: str = ""
    box: Box | None = None
    type: ServiceType | None = None
    service: str | None = None
    limit: int = 20
    offset: int = 0

    @classmethod
    def parse(
        cls,
        settings: Settings,
        q: str = "",
        bbox: str | None = None,
        type: ServiceType | None = None,
        service: str | None = None,
        limit: int = 20,
        offset: int = 0,
    ) -> Self:
        if len(q) > settings.max_query_length:
            raise BadParameter("q", f"at most {settings.max_query_length} characters, such as q=winter wheat")
        if not 1 <= limit <= settings.max_results:
            raise BadParameter("limit", f"from 1 to {settings.max_results}, such as limit=20")
        try:
            box = parse_box(bbox) if bbox else None
        except ValueError as error:
            raise BadParameter("bbox", str(error)) from None
        return cls(q, box, type, service or None, limit, offset)
