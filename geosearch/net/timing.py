"""Times a server's answer, without the time that we were too busy to notice it."""

import socket
import struct
import sys
import time
from contextlib import suppress

import aiohttp

# Linux's struct tcp_info, as far as tcpi_last_data_recv.
_TCP_INFO = struct.Struct("52xI")


class TimedAnswer(aiohttp.ClientResponse):
    seconds_to_first_byte: float

    async def start(self, connection: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        """aiohttp calls this once it has connected and sent the request, and it returns with the headers."""
        sent = time.monotonic()
        line = connection.transport.get_extra_info("socket") if connection.transport else None
        await super().start(connection)
        self.seconds_to_first_byte = max(0, time.monotonic() - sent - _seconds_since_data_came(line))
        return self


def _seconds_since_data_came(line: socket.socket | None) -> float:
    """Only Linux tells, and only while the connection is open."""
    if sys.platform == "linux" and line:
        with suppress(OSError):
            [milliseconds] = _TCP_INFO.unpack(line.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_INFO.size))
            return float(milliseconds / 1000)
    return 0
