from typing import Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel
from sqlalchemy import select

from geosearch import __version__
from geosearch.api.context import App
from geosearch.api.paging import Link

router = APIRouter(tags=["Operations"])


class Landing(BaseModel):
    title: str
    description: str
    links: list[Link]


class Status(BaseModel):
    status: Literal["ok"] = "ok"
    version: str


@router.get("/")
def landing(request: Request) -> Landing:
    """Link to the rest."""
    base = request.base_url
    links = [
        Link(rel="self", href=str(base), type="application/json"),
        Link(rel="search", href=f"{base}search", type="application/geo+json"),
        Link(rel="service-desc", href=f"{base}openapi.json", type="application/vnd.oai.openapi+json;version=3.1"),
    ]
    return Landing(title=request.app.title, description=request.app.summary, links=links)


@router.get("/healthz")
def healthz(app: App) -> Status:
    """Answer 200 while the database does, and 503 otherwise."""
    app.database.call(lambda connection: connection.execute(select(1)))
    return Status(version=__version__)
