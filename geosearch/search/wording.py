"""The words of a query. Any text is a query: what is not a word, a quote or a minus is passed over."""

import re
from dataclasses import dataclass
from typing import Self

from geosearch.store.words import IN_TITLE
from geosearch.text.tokens import search_tokens

_QUOTES = '"“”„«»「」'
_PART = re.compile(rf"((?<!\S)-)?(?:[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]?|([^\s{_QUOTES}]+))")

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Wording:
    wanted: tuple[Phrase, ...] = ()
    unwanted: tuple[Phrase, ...] = ()
    # There was text, but not one word in it.
    wordless: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        wanted: list[Phrase] = []
        unwanted: list[Phrase] = []
        for minus, quoted, bare in _PART.findall(text):
            if words := tuple(search_tokens(quoted or bare)):
                (unwanted if minus else wanted).extend([words] if quoted or minus else [(word,) for word in words])
        wordless = bool(text.strip(" *")) and not wanted and not unwanted
        return cls(tuple(dict.fromkeys(wanted)), tuple(unwanted), wordless)

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(word for phrase in self.wanted for word in phrase))

    def tsquery(self) -> str:
        return " & ".join([*map(_phrase, self.wanted), *(f"!{_phrase(phrase)}" for phrase in self.unwanted)])

    def tsquery_within(self, weights: str) -> str:
        """Match only where every word stands in a field of one of these weights."""
        marked = (f"'{IN_TITLE}{word}'" if weights == "A" else f"'{word}':{weights}" for word in self.words)
        return " & ".join(marked)


def _phrase(words: Phrase) -> str:
    return "(" + " <-> ".join(f"'{word}'" for word in words) + ")"
