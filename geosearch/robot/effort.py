"""The share of effort that a site's addresses still deserve, by what addresses like them have yielded.

Calendars, facets, session ids and endless nesting have no names here. They are simply pages that yield nothing and
spawn more of their kind than they use up, which no finite list does for long.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_WHOLE_SITE = ""
_QUESTIONS = "?"
_MAX_PATTERNS = 200
# Without a floor, a large trap's waiting addresses would all have to be ranked down again after every page.
_LEAST_SHARE = 1e-5
# The first folder that is no language code, and whether there is a query.
_PATTERN = re.compile(r"https?://[^/]+/(?:[^/?;]{0,2}/)?([^/?;]{0,40})[^?]*(\??)")
_NUMBER = re.compile(r"[\da-f-]{16,}|\d+")


class Tally(NamedTuple):
    barren: float = 0
    growth: float = 0


@dataclass
class Effort:
    pages: int = 0
    tallies: dict[str, Tally] = field(default_factory=dict)

    def share(self, url: str) -> float:
        pattern, site = self._tally(pattern_of(url)), self._tally(_WHOLE_SITE)
        runaway = max(0, pattern.growth - 5) + max(0, site.growth - 30) / 5
        share = 0.6 ** min(runaway, 100) / (1 + (pattern.barren / 80) ** 2) / (1 + site.barren / 200)
        return max(_LEAST_SHARE, float(share))

    def share_of_questions(self) -> float:
        return 1 / (1 + (self._tally(_QUESTIONS).barren / 20) ** 2)

    def count_page(self, url: str, new_links: int, new_candidates: int, relevance: float) -> None:
        fruitful = new_candidates and self.share_of_questions() > 0.5
        # A page that leads to one more keeps the list going. A dull one's links are seldom followed, so it counts less.
        growth = (min(new_links, 3) - 1) / 2 * (0.4 + 0.6 * relevance if new_links else 1)
        pattern = pattern_of(url)
        has_room = pattern in self.tallies or len(self.tallies) < _MAX_PATTERNS
        for key in (_WHOLE_SITE, pattern) if has_room else (_WHOLE_SITE,):
            barren, grown = self._tally(key)
            self.tallies[key] = Tally(barren / 4, grown / 4) if fruitful else Tally(barren + 1, max(0, grown + growth))

    def count_question(self, confirmed: bool) -> None:
        self.tallies[_QUESTIONS] = Tally(0 if confirmed else self._tally(_QUESTIONS).barren + 1)

    def _tally(self, key: str) -> Tally:
        return Tally(*self.tallies.get(key, ()))


def pattern_of(url: str) -> str:
    match = _PATTERN.match(url)
    return f"/{_NUMBER.sub('0', match[1])}{match[2]}" if match else "/"
