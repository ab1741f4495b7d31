"""Reads an answer's body within a limit, however it is packed."""

import zlib
from collections.abc import AsyncIterable, AsyncIterator
from io import BytesIO
from typing import NamedTuple

from geosearch.net.failures import Failure, FetchError

_STEP = 256 * 1024
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class Limits(NamedTuple):
    megabytes: float
    seconds: float
    # The variables that raise them, for the message.
    size_setting: str = ""
    time_setting: str = ""
    # Keep the start of a longer body, instead of refusing it.
    truncate: bool = False
    # The size limit for an answer that turns out to be no web page.
    unless_html: "Limits | None" = None
    # The limits for an answer that turns out to be a PDF. Without them, one comes without its body.
    for_pdf: "Limits | None" = None
    # Read images and other media too, which otherwise come without their body.
    with_media: bool = False

    @property
    def size(self) -> int:
        return int(self.megabytes * 2**20)

    def too_large(self) -> FetchError:
        return FetchError(Failure.TOO_LARGE, f"too large: over {self.megabytes:g} MB ({self.size_setting})")


async def read_body(chunks: AsyncIterable[bytes], content_encoding: str, limits: Limits) -> bytes:
    if content_encoding.lower() in ("gzip", "x-gzip", "deflate"):
        chunks = _inflate(chunks)
    body = BytesIO()
    async for chunk in chunks:
        body.write(chunk)
        if body.tell() > limits.size:
            if limits.truncate:
                break
            raise limits.too_large()
    return body.getvalue()


async def peek(chunks: AsyncIterator[bytes]) -> tuple[bytes, AsyncIterator[bytes]]:
    """Return the first chunk, and all of them still to be read."""
    first = await anext(chunks, b"")

    async def again() -> AsyncIterator[bytes]:
        yield first
        async for chunk in chunks:
            yield chunk

    return first, again()


async def _inflate(chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    inflater = None
    packed = unpacked = 0
    try:
        async for chunk in chunks:
            # Empty blocks never reach the size limit, and would be read until the time is up.
            if packed > 2 * unpacked + _STEP:
                raise FetchError(Failure.TOO_LARGE, "too large: the packed answer goes on and holds next to nothing")
            packed += len(chunk)
            while chunk:
                if inflater is None or inflater.eof:  # gzip members may follow one another
                    inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
                piece = inflater.decompress(chunk, _STEP)
                unpacked += len(piece)
                yield piece
                chunk = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    except zlib.error:
        raise FetchError(Failure.BROKEN, "the answer is not packed as its Content-Encoding says") from None
    if inflater:
        yield inflater.flush()
        if not inflater.eof:
            raise FetchError(Failure.BROKEN, "the packed answer breaks off")
