"""Joins the occurrences of a term's pieces across its wildcards."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from geosearch.matching.alphabet import SPACED_LETTER
from geosearch.matching.terms import Gap
from geosearch.text.sentences import crosses_sentence_end

# A letter with its accents is one character, and so is a run of white space. The bounds keep each step short.
_ONE = r"\s{1,80}|.[\p{M}\p{Cf}]{0,8}"
_CHARACTER_AFTER = regex.compile(f"(?s){_ONE}")
_CHARACTER_BEFORE = regex.compile(f"(?sr){_ONE}")
_LETTER = regex.compile(f"(?V1){SPACED_LETTER}")
_WORD_AFTER = regex.compile(rf"(?V1)(?:\p{{Cf}}*+{SPACED_LETTER}++)*+")
_WORD_BEFORE = regex.compile(rf"(?rV1)(?:{SPACED_LETTER}++\p{{Cf}}*+)*+")


class Span(NamedTuple):
    start: int
    end: int
    signs: int


def join(text: str, pieces: Sequence[Sequence[Span]], gaps: Sequence[Gap]) -> Iterator[Span]:
    """Yield the shortest match from each start. `pieces` holds the occurrences of each piece, in order.

    It works back from the last piece, so that no occurrence is tried twice, however many stars there are.
    """
    tails = pieces[-1]
    for heads, gap in zip(reversed(pieces[:-1]), reversed(gaps[1:-1]), strict=True):
        tails = list(_bridged(text, heads, gap, tails))
    last = Span(0, 0, 0)
    for span in tails:
        # Between two stars, further occurrences in one word would give that word again.
        if gaps[0].has_star and span.end <= last.end:
            continue
        start = _reach(text, span.start, gaps[0], forward=False)
        end = _reach(text, span.end, gaps[-1], forward=True) if start is not None else None
        if start is not None and end is not None:
            yield (last := Span(start, end, span.signs))


def _bridged(text: str, heads: Sequence[Span], gap: Gap, tails: Sequence[Span]) -> Iterator[Span]:
    starts = [tail.start for tail in tails]
    by_start = dict(zip(starts, tails, strict=True))
    for head in heads:
        if bisect_left(starts, head.end) == len(starts):
            return
        for at in islice(_steps(text, head.end, forward=True), gap.least, gap.most + 1):
            if tail := by_start.get(at):
                if not crosses_sentence_end(text, head.end, at):
                    yield Span(head.start, tail.end, head.signs | tail.signs)
                break


def _reach(text: str, edge: int, gap: Gap, *, forward: bool) -> int | None:
    """Return where a hit stops, given the wildcards at that end of its term, or None if they don't fit."""
    if not gap.most:
        return edge
    at = next(islice(_steps(text, edge, forward=forward), gap.least, None), None)
    if at is None or (at != edge and crosses_sentence_end(text, min(edge, at), max(edge, at))):
        return None
    if not _LETTER.match(text, edge - forward):
        return at
    word = _WORD_AFTER.match(text, at) if forward else _WORD_BEFORE.match(text, 0, at)
    word_edge = word.span()[forward] if word else at
    if gap.has_star:
        return word_edge
    return at if word_edge == at and _LETTER.match(text, at - forward) else None


def _steps(text: str, at: int, *, forward: bool) -> Iterator[int]:
    """Yield this place, and the place after each further character."""
    yield at
    while step := _CHARACTER_AFTER.match(text, at) if forward else _CHARACTER_BEFORE.match(text, 0, at):
        yield (at := step.span()[forward])
