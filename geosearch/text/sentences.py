"""Where sentences end. The matcher, snippets and the reading of facts share this one rule."""

import re
from collections.abc import Iterator

# These end a sentence wherever they stand, and so does a blank line.
FULL_STOPS = "。｡！？।؟\u2029"
# These end one only before white space, so that 3.5, example.org and wms?map= stay whole.
STOPS_BEFORE_SPACE = ".．!?"
CLOSERS = "\"')]’”»」』）"

_END = re.compile(
    rf"[{FULL_STOPS}]+[{re.escape(CLOSERS)}]*"
    rf"|[{STOPS_BEFORE_SPACE}][{re.escape(CLOSERS)}]*(?=\s)"
    r"|(?:\n|\r(?!\n))[^\S\r\n]*[\r\n]"
)
_REACH = 300


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each sentence, without the white space around it."""
    start = 0
    for end in (*(stop.end() for stop in _END.finditer(text)), len(text)):
        if text[start:end].strip():
            yield _trimmed(text, start, end)
        start = end


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """Return the sentence that holds a span, cut at 300 characters on each side of it."""
    left, right = max(0, start - _REACH), min(len(text), end + _REACH)
    for stop in _END.finditer(text, left, right):
        if stop.end() <= start:
            left = stop.end()
        elif stop.end() >= end:
            right = stop.end()
            break
    left, right = _trimmed(text, left, right)
    return min(left, start), max(right, end)


def has_sentence_end(text: str) -> bool:
    return _END.search(text) is not None


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
