from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from geosearch.api.context import App
from geosearch.api.paging import Paged, Paging
from geosearch.api.parameters import TypeFilter
from geosearch.search import query, ranking
from geosearch.search.features import Feature

router = APIRouter(tags=["Search"])


class GeoJSONResponse(JSONResponse):
    media_type = "application/geo+json"


class FeatureCollection(Paged):
    type: Literal["FeatureCollection"] = "FeatureCollection"
    features: list[Feature]


@router.get("/search", response_class=GeoJSONResponse)
def search(
    app: App,
    paging: Paging,
    q: Annotated[str, Query(description="Words that must all occur.", examples=["winter wheat"])] = "",
    bbox: Annotated[
        str | None,
        Query(description="West, south, east, north in degrees. West > east crosses 180°.", examples=["113,34,114,35"]),
    ] = None,
    type: TypeFilter = None,
    service: Annotated[str | None, Query(description="The id of the one service to search.")] = None,
) -> FeatureCollection:
    """Find layers, best first."""
    asked = query.Query.parse(app.settings, q, bbox, type, service, paging.limit, paging.offset)
    found = app.database.call(ranking.search, asked, app.settings.query_timeout)
    return FeatureCollection(features=found.items, **paging.envelope(found, GeoJSONResponse.media_type))
