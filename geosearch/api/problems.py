"""Turns errors into answers that say what to do."""

from collections.abc import Iterable
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from psycopg.errors import QueryCanceled
from pydantic import BaseModel, Field
from sqlalchemy.exc import DataError, OperationalError, TimeoutError

from geosearch.errors import BadParameter, GeosearchError, NotFound


class Problem(BaseModel):
    detail: str
    parameter: str | None = Field(None, description="The one that is wrong.")


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        name = next((part for part in first["loc"][1:] if isinstance(part, str)), "body")
        problem = first["msg"].removeprefix("Value error, ")
        example = _example(app.openapi(), name)
        return _answer(400, f"{name}: {problem}{f', such as {name}={example}' if example else ''}", name)

    @app.exception_handler(GeosearchError)
    async def refused(request: Request, error: GeosearchError) -> JSONResponse:
        name = error.name if isinstance(error, BadParameter) else None
        return _answer(404 if isinstance(error, NotFound) else 400, str(error), name)

    @app.exception_handler(DataError)
    async def unstorable(request: Request, error: DataError) -> JSONResponse:
        return _answer(400, "a parameter holds a NUL character or a number that is out of range")

    @app.exception_handler(TimeoutError)
    @app.exception_handler(OperationalError)
    async def unavailable(request: Request, error: Exception) -> JSONResponse:
        if isinstance(error.__cause__, QueryCanceled):
            return _answer(503, "the query took too long (GEOSEARCH_QUERY_TIMEOUT); narrow it with words or a box")
        return _answer(503, "the database is not available")


def _answer(status: int, detail: str, parameter: str | None = None) -> JSONResponse:
    printable = detail.encode(errors="replace").decode()
    return JSONResponse(Problem(detail=printable, parameter=parameter).model_dump(exclude_none=True), status)


def _example(document: dict[str, Any], name: str) -> Any:
    """Return the example that the OpenAPI document gives for a parameter or a field."""
    operations = (operation for path in document["paths"].values() for operation in path.values())
    schemas: Iterable[dict[str, Any]] = [
        *(
            each["schema"]
            for operation in operations
            for each in operation.get("parameters", ())
            if each["name"] == name
        ),
        *(model.get("properties", {}).get(name, {}) for model in document["components"]["schemas"].values()),
    ]
    return next((schema["examples"][0] for schema in schemas if "examples" in schema), None)
