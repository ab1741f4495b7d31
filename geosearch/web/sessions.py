"""The operator's session: a cookie that the token has signed, which only our own pages can put to use."""

import hmac
import time

from fastapi import Request, Response

from geosearch.api.auth import is_from_afar
from geosearch.api.context import App, Context

_SECONDS = 30 * 86_400


class NotAllowed(Exception):
    """The page needs the operator to be signed in."""


class Forged(Exception):
    """Another site made the browser send this."""


def start_session(request: Request, response: Response, app: Context) -> None:
    """With no path, the cookie goes only to the pages beside the one that sets it, under any prefix."""
    expires = str(int(time.time()) + _SECONDS)
    secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    value = f"{expires}.{_signature(app, expires)}"
    response.set_cookie(_cookie(app), value, _SECONDS, path=None, secure=secure, httponly=True, samesite="lax")


def end_session(response: Response, app: Context) -> None:
    response.set_cookie(_cookie(app), "", 0, path=None, httponly=True)


def is_signed_in(request: Request, app: Context) -> bool:
    expires, _, signature = request.cookies.get(_cookie(app), "").partition(".")
    return hmac.compare_digest(signature.encode(), _signature(app, expires).encode()) and int(expires) > time.time()


async def from_our_own_page(request: Request) -> None:
    """Browsers say where a request comes from. Older ones, and any on plain http to another machine, give an Origin."""
    if site := request.headers.get("sec-fetch-site"):
        ours = site == "same-origin"
    else:
        host = request.headers.get("x-forwarded-host") or request.headers.get("host")
        ours = request.headers.get("origin", "").partition("://")[2] == host
    if not ours:
        raise Forged


async def operator_only(request: Request, app: App) -> None:
    if not is_signed_in(request, app):
        raise NotAllowed
    if request.method != "GET":
        await from_our_own_page(request)


async def operator_or_local(request: Request, app: App) -> None:
    if is_from_afar(request, app):
        await operator_only(request, app)


def _cookie(app: Context) -> str:
    """Cookies know no ports, and two instances on one machine must not sign each other out."""
    return f"geosearch_{_signature(app, 'name')[:8]}"


def _signature(app: Context, text: str) -> str:
    return hmac.digest(app.token.encode(), f"session {text}".encode(), "sha256").hex()
