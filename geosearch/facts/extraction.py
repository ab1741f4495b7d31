"""Reads a whole text, and carries what it is about from one sentence to the next."""

import re
from collections import deque
from collections.abc import Iterator
from datetime import date

from geosearch.facts.chinese import read_chinese
from geosearch.facts.claims import Claim, Subject, to_fact
from geosearch.facts.english import read_english
from geosearch.facts.fact import Fact
from geosearch.facts.passages import Table, passages
from geosearch.facts.quantities import ANY_FIGURE, chinese_quantities, english_quantities
from geosearch.facts.tables import read_table
from geosearch.facts.tokens import Token, has, tokenize, until

_HAN = re.compile("[一-鿿]")
# How many sentences with no figure a region or a year outlasts.
_MEMORY = 3
_LONGEST_TITLE = 300


def extract_facts(text: str, *, title: str = "", published: date | None = None) -> list[Fact]:
    """Return the crop figures of a text in order, each once. "Last year" counts from the day it was published."""
    facts: dict[object, Fact] = {}
    for claim, sentence in _claims(text, title[:_LONGEST_TITLE], published):
        if fact := to_fact(claim, sentence):
            facts.setdefault((fact.place or fact.region, fact.crop, fact.year, fact.measure, fact.value), fact)
    return list(facts.values())


def _claims(text: str, title: str, published: date | None) -> Iterator[tuple[Claim, str]]:
    # Sentences with no figure are read only once a figure follows them, which on most pages is never.
    unread: deque[str] = deque(maxlen=_MEMORY + 1)
    headline: Subject | None = None
    setting = Subject()
    for passage in passages(f"{text}\n\n{title}"):
        if isinstance(passage, str) and not ANY_FIGURE.search(passage):
            unread.append(passage)
            continue
        if headline is None:
            setting = headline = _carried(Subject(), _tokens(title, published))
        if len(unread) > _MEMORY or passage == title:
            setting = headline
        while unread:
            setting = _carried(setting, _tokens(unread.popleft(), published))
        if isinstance(passage, Table):
            yield from read_table(passage.caption, passage.lines, setting, published)
        else:
            tokens = _tokens(passage, published)
            read = read_chinese if _HAN.search(passage) else read_english
            yield from ((claim, passage) for claim in read(tokens, setting))
            setting = _carried(setting, tokens)


def _tokens(sentence: str, published: date | None) -> list[Token]:
    quantities = chinese_quantities if _HAN.search(sentence) else english_quantities
    return tokenize(sentence, quantities(sentence), published)


def _carried(setting: Subject, tokens: list[Token]) -> Subject:
    """Return what the next sentence is about unless it says otherwise. Of several crops or regions, that is none."""
    topic = until(tokens, "quantity", "versus", "from")
    crop, region, year = setting.with_(topic[::-1] if has(topic, "year") else [*until(tokens, "versus", "from")][::-1])
    if len({token.crop for token in tokens if token.crop}) > 1 or has(topic, "other", "plot"):
        crop = None
    if len({token.region.place or token.region for token in topic if token.region}) > 1:
        region = None
    return Subject(crop, region, year)
