"""Lists that come a page at a time."""

from typing import Annotated, Generic, Self, TypeVar
from urllib.parse import urlencode

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field

from geosearch.api.addresses import Base
from geosearch.api.context import App
from geosearch.errors import BadParameter
from geosearch.search.features import Link
from geosearch.store.paging import Slice

T = TypeVar("T")

Offset = Annotated[int, Field(ge=0, lt=2**31, description="How many to skip.", examples=[40])]


def page_links(request: Request, base: str, limit: int, offset: int, has_more: bool, media_type: str) -> list[Link]:
    offsets = {"self": offset}
    if limit and has_more:
        offsets["next"] = offset + limit
    if limit and offset:
        offsets["prev"] = max(0, offset - limit)
    kept = [pair for pair in request.query_params.multi_items() if pair[0] not in ("offset", "startindex")]
    return [
        Link(rel=rel, href=f"{base}{request.scope['path']}?{urlencode([*kept, ('offset', start)])}", type=media_type)
        for rel, start in offsets.items()
    ]


class Window:
    def __init__(
        self,
        request: Request,
        app: App,
        base: Base,
        limit: Annotated[int, Query(ge=1, description="How many to return.", examples=[20])] = 20,
        offset: Annotated[Offset, Query()] = 0,
    ) -> None:
        if limit > app.settings.max_results:
            raise BadParameter("limit", f"at most {app.settings.max_results} (GEOSEARCH_MAX_RESULTS), such as limit=20")
        self._request, self._base = request, base
        self.limit, self.offset = limit, offset

    def links(self, total: int) -> list[Link]:
        has_more = self.offset + self.limit < total
        return page_links(self._request, self._base, self.limit, self.offset, has_more, "application/json")


Paging = Annotated[Window, Depends()]


class Paged(BaseModel):
    numberMatched: int = Field(description="On all pages together.")
    numberReturned: int
    links: list[Link]


class Listing(Paged, Generic[T]):
    items: list[T]

    @classmethod
    def of(cls, found: Slice[T], window: Window) -> Self:
        links = window.links(found.total)
        return cls(items=found.items, numberMatched=found.total, numberReturned=len(found.items), links=links)
