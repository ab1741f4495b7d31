"""The operator's token, and what needs it."""

import os
import secrets
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBasic, HTTPBasicCredentials, HTTPBearer

from geosearch.api.context import App, Context
from geosearch.settings import Settings

_bearer = HTTPBearer(auto_error=False, description="The file `token` in the data folder holds it.")
Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
Login = Annotated[HTTPBasicCredentials | None, Depends(HTTPBasic(auto_error=False))]


def token_file(settings: Settings) -> Path:
    return settings.home / "token"


def load_token(settings: Settings) -> str:
    """Return the token, making it on first use."""
    if settings.token:
        return settings.token.get_secret_value()
    settings.home.mkdir(parents=True, exist_ok=True)
    with open(token_file(settings), "a+", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        if not file.tell():
            print(secrets.token_urlsafe(32), file=file, flush=True)
        file.seek(0)
        return file.readline().strip()


def is_loopback(host: str | None) -> bool:
    try:
        return ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


async def require_token(app: App, credentials: Credentials) -> None:
    if not credentials or not secrets.compare_digest(credentials.credentials.encode(), app.token.encode()):
        detail = "this needs the header 'Authorization: Bearer TOKEN'; the token is in the data folder"
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def is_from_afar(request: Request, app: Context) -> bool:
    """A foreign Host or client means a reverse proxy, or a web site that has pointed its name at this machine."""
    forwarded = any(header in request.headers for header in ("forwarded", "x-forwarded-for", "x-real-ip"))
    return not app.local or forwarded or not is_loopback(request.url.hostname)


async def require_token_from_afar(request: Request, app: App, credentials: Credentials) -> None:
    if is_from_afar(request, app):
        await require_token(app, credentials)


async def require_token_of_feed_readers(request: Request, app: App, credentials: Credentials, login: Login) -> None:
    """They can send it only as a password. Browsers repeat those unasked, so nothing that writes accepts one."""
    as_password = HTTPAuthorizationCredentials(scheme="Basic", credentials=login.password) if login else None
    try:
        await require_token_from_afar(request, app, credentials or as_password)
    except HTTPException:
        raise HTTPException(
            401, "give the token as the password", {"WWW-Authenticate": 'Basic realm="alerts"'}
        ) from None
