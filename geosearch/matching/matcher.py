import re
from collections.abc import Sequence
from typing import NamedTuple


class Hit(NamedTuple):
    term: str
    start: int
    end: int
    via: tuple[str, ...]


class Matcher:
    def __init__(self, terms: Sequence[str], *, disguises: bool = True) -> None:
        self._patterns = [(term, term.lower().strip("*?")[:2], _pattern(term)) for term in dict.fromkeys(terms)]

    def find(self, text: str) -> list[Hit]:
        lower = text.lower()
        likely = ((term, pattern) for term, head, pattern in self._patterns if head in lower)
        hits = [Hit(term, *match.span(), ()) for term, pattern in likely for match in pattern.finditer(text)]
        return sorted(hits, key=lambda hit: hit.start)


def _pattern(term: str) -> re.Pattern[str]:
    body = re.escape(term.strip("*")).replace(r"\*", ".{0,10}?").replace(r"\?", ".").replace(r"\ ", r"[\s_-]+")
    if max(term) > "\u2e80":
        return re.compile(body, re.IGNORECASE)
    before = r"[^\W_]*" if term[0] == "*" else ""
    after = r"[^\W_]*" if term[-1] == "*" else "(?:e?s)?"
    return re.compile(rf"(?<![^\W_]){before}{body}{after}(?![^\W_])", re.IGNORECASE)
