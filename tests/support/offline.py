"""Fails any test that reaches for a host beyond loopback, even if the code under test swallows the error."""

import ipaddress
import sys

import pytest

attempts = []


def is_loopback(host):
    if isinstance(host, bytes):
        host = host.decode()
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in (None, "", "localhost")


def refuse_other_hosts(event, args):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if not is_loopback(host):
        attempts.append(host)
        raise OSError(f"tests may reach only loopback, not {host}")


sys.addaudithook(refuse_other_hosts)


@pytest.fixture(autouse=True)
def only_loopback():
    yield
    reached, attempts[:] = list(attempts), []
    assert not reached, f"the test reached for {reached}"
