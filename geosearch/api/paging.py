"""Lists that come a page at a time."""

from typing import Annotated, Any, Generic, Self, TypeVar

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field

from geosearch.api.context import App
from geosearch.errors import BadParameter
from geosearch.store.paging import Slice

T = TypeVar("T")


class Link(BaseModel):
    rel: str
    href: str
    type: str


class Window:
    def __init__(
        self,
        request: Request,
        app: App,
        limit: Annotated[int, Query(ge=1, description="How many to return.", examples=[20])] = 20,
        offset: Annotated[int, Query(ge=0, lt=2**31, description="How many to skip.", examples=[40])] = 0,
    ) -> None:
        if limit > app.settings.max_results:
            raise BadParameter("limit", f"at most {app.settings.max_results} (GEOSEARCH_MAX_RESULTS), such as limit=20")
        self._url = request.url
        self.limit, self.offset = limit, offset

    def envelope(self, found: Slice[Any], media_type: str = "application/json") -> dict[str, Any]:
        offsets = {"self": self.offset}
        if self.offset + self.limit < found.total:
            offsets["next"] = self.offset + self.limit
        if self.offset:
            offsets["prev"] = max(0, self.offset - self.limit)
        links = [
            Link(rel=rel, href=str(self._url.include_query_params(offset=offset)), type=media_type)
            for rel, offset in offsets.items()
        ]
        return {"numberMatched": found.total, "numberReturned": len(found.items), "links": links}


Paging = Annotated[Window, Depends()]


class Paged(BaseModel):
    numberMatched: int = Field(description="On all pages together.")
    numberReturned: int
    links: list[Link]


class Listing(Paged, Generic[T]):
    items: list[T]

    @classmethod
    def of(cls, found: Slice[T], window: Window) -> Self:
        return cls(items=found.items, **window.envelope(found))
