"""The services, and one of them with its history."""

from typing import Annotated

from fastapi import Query, Request, Response

from geosearch.api.context import App
from geosearch.api.paging import Offset
from geosearch.health.history import service_history
from geosearch.search import engine
from geosearch.search.query import Query as SearchQuery
from geosearch.store.changes import list_changes
from geosearch.store.records import Health
from geosearch.store.services import count_by_health, list_services
from geosearch.web.rendering import PAGE_SIZE, page_router, render

router = page_router(prefix="/ui/services")

_LATEST_CHANGES = 8


@router.get("")
def services_page(
    request: Request, app: App, health: Health | None = None, offset: Annotated[Offset, Query()] = 0
) -> Response:
    return render(
        request,
        "services.html",
        counts=app.database.call(count_by_health),
        found=app.database.call(list_services, None, health, PAGE_SIZE, offset),
        changes=app.database.call(list_changes, None, _LATEST_CHANGES, 0).items,
        offset=offset,
    )


@router.get("/{id}")
def service_page(request: Request, app: App, id: str, offset: Annotated[Offset, Query()] = 0) -> Response:
    service = app.database.call(service_history, id, with_layers=False)
    query = SearchQuery(service=service.id, per_service=None, limit=PAGE_SIZE, offset=offset)
    layers = app.database.call(engine.search, query, app.settings.query_timeout)
    return render(request, "service.html", service=service, layers=layers, offset=offset)
