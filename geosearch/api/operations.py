from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel
from sqlalchemy import select

from geosearch import __version__
from geosearch.api.context import App

router = APIRouter(tags=["Operations"])


class Status(BaseModel):
    status: Literal["ok"] = "ok"
    version: str


@router.get("/healthz")
def healthz(app: App) -> Status:
    """Answer 200 while the database does, and 503 otherwise."""
    app.database.call(lambda connection: connection.execute(select(1)))
    return Status(version=__version__)
