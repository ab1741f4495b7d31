"""Signing in, by the link that `serve` prints or by the token."""

import hmac
from typing import Annotated

from fastapi import Depends, Form, Request, Response

from geosearch.api.context import App, Context
from geosearch.web.rendering import page_router, render, see_other
from geosearch.web.sessions import end_session, from_our_own_page, is_signed_in, start_session

router = page_router(prefix="/ui")


@router.get("/sign-in")
async def sign_in_page(request: Request, app: App, code: str = "") -> Response:
    """A link works once, since it stays in logs and in the browser's history."""
    if valid := {known for known in app.sign_in_codes if hmac.compare_digest(known.encode(), code.encode())}:
        app.sign_in_codes.difference_update(valid)
    elif not is_signed_in(request, app):
        return render(request, "sign_in.html", spent=bool(code), wrong=False)
    return _let_in(request, app)


@router.post("/sign-in", dependencies=[Depends(from_our_own_page)])
async def sign_in(request: Request, app: App, token: Annotated[str, Form()] = "") -> Response:
    if hmac.compare_digest(token.strip().encode(), app.token.encode()):
        return _let_in(request, app)
    return render(request, "sign_in.html", spent=False, wrong=True)


@router.post("/sign-out", dependencies=[Depends(from_our_own_page)])
async def sign_out(request: Request, app: App) -> Response:
    response = see_other(request, "")
    end_session(response, app)
    return response


def _let_in(request: Request, app: Context) -> Response:
    response = see_other(request, "ui/manage")
    start_session(request, response, app)
    return response
