"""Opens connections: directly to an address that the guard has passed, or through the operator's proxy."""

import ssl
from collections.abc import Iterable
from functools import cache
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies_environment, proxy_bypass

import httpcore
import truststore

from geosearch.net.failures import Failure, FetchError
from geosearch.net.guard import Access, refusal, resolve
from geosearch.text.urls import host_and_port

# Shorter than the five seconds after which common servers drop an idle connection.
_KEEPALIVE = 4
_LOCAL_NAMES = (".localhost", ".local", ".internal", ".home.arpa")


class GuardedBackend(httpcore.AnyIOBackend):
    """Connects to the very address that it checked, so a name cannot change its meaning in between."""

    def __init__(self, access: Access) -> None:
        self._access = access

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        addresses = await resolve(host, port)
        permitted = [address for address in addresses if self._access.permits(host, port, address)]
        if not permitted:
            raise refusal(host, addresses[0])
        for address in permitted:
            try:
                return await super().connect_tcp(str(address), port, timeout)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        raise FetchError(Failure.UNREACHABLE, f"{host} accepts no connection on port {port}")


async def open_pool(origin: str, access: Access, unverified_hosts: frozenset[str]) -> httpcore.AsyncConnectionPool:
    host, port = host_and_port(origin)
    proxy = _proxy_for(origin)
    if proxy:
        await _check_proxy_target(host, port, access)
    return httpcore.AsyncConnectionPool(
        ssl_context=_tls(verify=host not in unverified_hosts),
        proxy=proxy,
        network_backend=None if proxy else GuardedBackend(access),
        keepalive_expiry=_KEEPALIVE,
    )


@cache
def _tls(*, verify: bool) -> ssl.SSLContext:
    if verify:
        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def _proxy_for(origin: str) -> httpcore.Proxy | None:
    scheme, _, host = origin.partition("://")
    address = getproxies_environment().get(scheme)
    if not address or proxy_bypass(host):
        return None
    parts = urlsplit(address if "://" in address else f"http://{address}")
    if parts.scheme not in ("http", "https"):
        raise FetchError(Failure.UNREACHABLE, f"{scheme.upper()}_PROXY must name an http:// or https:// proxy")
    login = (unquote(parts.username).encode(), unquote(parts.password or "").encode()) if parts.username else None
    return httpcore.Proxy(
        f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}",
        auth=login,
        ssl_context=_tls(verify=True) if parts.scheme == "https" else None,
    )


async def _check_proxy_target(host: str, port: int, access: Access) -> None:
    try:
        addresses = await resolve(host, port)
    except FetchError:
        # Behind a proxy, public names often resolve only there. Names that cannot be public stay refused.
        name = host.rstrip(".")
        if (host, port) not in access.typed and ("." not in name or name.endswith(_LOCAL_NAMES)):
            raise FetchError(Failure.PRIVATE, f"{host} is not a public name; give it as a seed to admit it") from None
        return
    for address in addresses:
        if not access.permits(host, port, address):
            raise refusal(host, address)
