"""Opens connections: directly to an address that the guard has passed, or through the operator's proxy."""

import socket
import ssl
from functools import cache
from ipaddress import ip_address
from urllib.request import getproxies_environment, proxy_bypass

import aiohttp
import truststore
from yarl import URL

from geosearch.net.failures import Failure, FetchError
from geosearch.net.guard import Access, refusal, resolve
from geosearch.net.timing import TimedAnswer
from geosearch.text.urls import host_and_port

# Shorter than the five seconds after which common servers drop an idle connection.
_KEEPALIVE = 4
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10)
_LONGEST_HEADER = 65_536
_LOCAL_NAMES = (".localhost", ".local", ".internal", ".home.arpa")


class Connection:
    """The way to one origin. It follows no redirect, unpacks nothing, keeps no cookie and repeats no request."""

    def __init__(self, origin: str, access: Access, unverified_hosts: frozenset[str]) -> None:
        self._host, self._port = host_and_port(origin)
        self._access = access
        self._proxy = _proxy_for(origin)
        self._tls = _tls(verify=self._host not in unverified_hosts)
        self._refusal: FetchError | None = None
        connector = aiohttp.TCPConnector(
            resolver=aiohttp.ThreadedResolver(),
            socket_factory=None if self._proxy else self._guarded_socket,
            keepalive_timeout=_KEEPALIVE,
            ssl=self._tls,
        )
        self._session = aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            response_class=TimedAnswer,
            timeout=_TIMEOUT,
            max_field_size=_LONGEST_HEADER,
            middlewares=[self._name_failures],
        )

    async def close(self) -> None:
        await self._session.close()

    async def get(self, url: str, headers: dict[str, str]) -> TimedAnswer:
        if self._proxy:
            await self._check_proxy_target()
        target = URL(url, encoded=True)
        answer = await self._session.get(target, headers=headers, allow_redirects=False, proxy=self._proxy)
        assert isinstance(answer, TimedAnswer)
        return answer

    def _guarded_socket(self, found: aiohttp.AddrInfoType) -> socket.socket:
        """The check is on the very address that is connected to, so a name cannot change its meaning in between."""
        family, type, protocol, _, (host, *_) = found
        address = ip_address(host)
        if not self._access.permits(self._host, self._port, address):
            self._refusal = refusal(self._host, address)
            raise PermissionError("refused by the address guard")
        return socket.socket(family, type, protocol)

    async def _check_proxy_target(self) -> None:
        host, port = self._host, self._port
        try:
            addresses = await resolve(host, port)
        except FetchError:
            # Behind a proxy, public names often resolve only there. Names that cannot be public stay refused.
            name = host.rstrip(".")
            if (host, port) not in self._access.typed and ("." not in name or name.endswith(_LOCAL_NAMES)):
                raise FetchError(Failure.PRIVATE, f"{host} is not a public name; as a seed it is admitted") from None
            return
        for address in addresses:
            if not self._access.permits(host, port, address):
                raise refusal(host, address)

    async def _name_failures(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        """Raising our own errors here also keeps aiohttp from trying again, unpaced and uncounted."""
        try:
            return await send(request)
        except aiohttp.ClientConnectorCertificateError as error:
            problem = getattr(error.certificate_error, "verify_message", "not trusted")
            detail = f"the certificate of {self._host} fails: {problem} (GEOSEARCH_UNVERIFIED_HOSTS exempts a host)"
            raise FetchError(Failure.CERTIFICATE, detail) from None
        except aiohttp.ClientConnectorDNSError as error:
            raise FetchError(Failure.UNREACHABLE, f"no host named {error.host} was found") from None
        except aiohttp.ClientHttpProxyError as error:
            raise FetchError(Failure.UNREACHABLE, f"the proxy answers HTTP {error.status}") from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, UnicodeError):
            to = "the proxy" if self._proxy else f"{self._host} on port {self._port}"
            raise self._refusal or FetchError(Failure.UNREACHABLE, f"no connection to {to}") from None
        except aiohttp.ClientError:
            raise FetchError(Failure.BROKEN, "the server dropped the connection, or does not speak HTTP") from None


@cache
def _tls(*, verify: bool) -> ssl.SSLContext:
    if verify:
        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def _proxy_for(origin: str) -> str | None:
    scheme, _, host = origin.partition("://")
    address = getproxies_environment().get(scheme)
    if not address or proxy_bypass(host):
        return None
    address = address if "://" in address else f"http://{address}"
    if not address.startswith(("http://", "https://")):
        raise FetchError(Failure.UNREACHABLE, f"{scheme.upper()}_PROXY must name an http:// or https:// proxy")
    return address
