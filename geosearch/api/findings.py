from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query

from geosearch.api.context import App
from geosearch.api.paging import Listing, Paging
from geosearch.api.parameters import TypeFilter
from geosearch.store import pages, services
from geosearch.store.pages import PageRecord, PageSummary
from geosearch.store.records import ServiceRecord, ServiceSummary

router = APIRouter(tags=["What was found"])


@router.get("/services")
def list_services(app: App, paging: Paging, type: TypeFilter = None) -> Listing[ServiceSummary]:
    """List the confirmed services, by site."""
    return Listing.of(app.database.call(services.list_services, type, paging.limit, paging.offset), paging)


@router.get("/services/{id}")
def get_service(app: App, id: str) -> ServiceRecord:
    """Give a service with all its layers."""
    return app.database.call(services.get_service, id)


@router.get("/pages")
def list_pages(
    app: App,
    paging: Paging,
    site: Annotated[str | None, Query(description='A host, without "www.".', examples=["example.org"])] = None,
) -> Listing[PageSummary]:
    """List the pages that were read, latest first."""
    return Listing.of(app.database.call(pages.list_pages, site, paging.limit, paging.offset), paging)


@router.get("/pages/{id}")
def get_page(app: App, id: UUID) -> PageRecord:
    """Give a page with its text."""
    return app.database.call(pages.get_page, id)
