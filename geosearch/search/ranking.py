"""Finds the best matches without scoring them all.

The matches are taken from a few sources, each best first and each with a bound on the scores that it has yet to give.
The source with the highest bound is widened until the last wanted result beats every bound. The answer is the same as
if everything had been ranked.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from sqlalchemy import Connection

from geosearch.search.matching import BY_FIELD, WORKS, Matching
from geosearch.search.query import Query

# Up to this many matches, widening saves less than it costs.
FEW = 2000
_ROUNDING = 1 + 1e-9


class Hit(NamedTuple):
    id: str
    service_id: str
    score: float


class Source(Protocol):
    bound: float

    def widen(self, to_beat: float) -> list[Hit]: ...


def rank(matching: Matching, sizes: Sequence[float]) -> list[Hit]:
    """Return the hits up to the end of the page and one more. `sizes` estimates the matches in each part."""
    wanted = _wanted(matching.query)
    sources = _sources(matching, sizes)
    hits: list[Hit] = []
    while True:
        to_beat = hits[-1].score if len(hits) == wanted else 0
        source = max(sources, key=lambda source: source.bound)
        if source.bound == 0 or source.bound * _ROUNDING < to_beat:
            return hits
        hits = _best({*hits, *source.widen(to_beat)}, matching.query)


def rank_everything(connection: Connection, query: Query) -> list[Hit]:
    """The plain way, which tests and benchmarks hold the quick one to."""
    matching = Matching(connection, query)
    return _top(matching, _layers(matching, "true"))[query.offset : query.offset + query.limit]


def _sources(matching: Matching, sizes: Sequence[float]) -> list[Source]:
    *local, rest = zip(matching.parts, sizes, strict=True)
    sources: list[Source] = [
        _ByFit(matching, part) if size > FEW else _Whole(matching, part, 1) for part, size in local
    ]
    (part, size), fit = rest, matching.best_fit_of_world if local else 1
    if size <= FEW:
        return [*sources, _Whole(matching, part, fit)]
    sources.append(_ByMerit(matching, f"{part} AND {matching.in_title}", fit))
    if matching.query.wording.wanted:
        sources.append(_Whole(matching, part, fit * BY_FIELD["AB"]))
    return sources


@dataclass
class _Whole:
    matching: Matching
    part: str
    bound: float

    def widen(self, to_beat: float) -> list[Hit]:
        self.bound = 0
        return _top(self.matching, _layers(self.matching, self.part))


class _ByMerit:
    """Layers that differ only in merit, which an index gives in order."""

    def __init__(self, matching: Matching, part: str, factor: float) -> None:
        self._matching, self._part, self._factor = matching, part, factor
        self._taken = _wanted(matching.query) // 2 + 1
        self.bound = factor

    def widen(self, to_beat: float) -> list[Hit]:
        matching = self._matching
        self._taken *= 8
        # Words that are each common may never meet, and walking the index for them could then read every layer.
        order = "merit + 0" if len(matching.query.wording.words) > 1 else "merit"
        rows = matching.execute(f"""
            SELECT taken.id, service_id, score * {WORKS}, merit, health = 'dead'
            FROM ({_layers(matching, self._part)} ORDER BY {order} DESC LIMIT {self._taken}) AS taken
            JOIN services ON services.id = service_id
        """).all()
        self.bound = self._factor * min(row.merit for row in rows) if len(rows) == self._taken else 0
        return [Hit(id, service, score) for id, service, score, _, dead in rows if not (dead and matching.hides_dead)]


class _ByFit:
    """Footprints ever less like the box in size. One that is n times as large or small overlaps it by at most 1/n."""

    _STEP = 2.5
    _WIDEST = 25

    def __init__(self, matching: Matching, part: str) -> None:
        self._matching, self._part = matching, part
        self._reach = 0.0
        self.bound = 1.0

    def widen(self, to_beat: float) -> list[Hit]:
        size, before = self._matching.box_size, self._reach
        enough = 0.001 - 2 * math.log(to_beat) if to_beat else math.inf
        self._reach = min(max(enough, before + 0.001), before + self._STEP if before else 1.5)
        self.bound = math.exp(-self._reach / 2) if self._reach < self._WIDEST else 0
        ring = f"size BETWEEN {size - self._reach} AND {size + self._reach} AND abs(size - {size}) >= {before * 0.999}"
        return _top(self._matching, _layers(self._matching, f"{self._part} AND {ring}"))


def _layers(matching: Matching, part: str) -> str:
    return f"SELECT id, service_id, merit, {matching.score} AS score FROM layers WHERE {part} AND {matching.condition}"


def _top(matching: Matching, layers: str) -> list[Hit]:
    """A service's health scales all its layers alike, so it is looked up only for the best of each."""
    query = matching.query
    rows = matching.execute(f"""
        SELECT placed.id, service_id, score * {WORKS}
        FROM (
            SELECT id, service_id, score, row_number() OVER (PARTITION BY service_id ORDER BY score DESC, id) AS place
            FROM ({layers}) AS matches
        ) AS placed
        JOIN services ON services.id = service_id
        WHERE place <= {query.per_service or _wanted(query)} AND {"health <> 'dead'" if matching.hides_dead else "true"}
        ORDER BY 3 DESC, 1 LIMIT {_wanted(query)}
    """)
    return [Hit(*row) for row in rows]


def _best(hits: Iterable[Hit], query: Query) -> list[Hit]:
    shown: Counter[str] = Counter()
    best = []
    for hit in sorted(hits, key=lambda hit: (-hit.score, hit.id)):
        shown[hit.service_id] += 1
        if not query.per_service or shown[hit.service_id] <= query.per_service:
            best.append(hit)
    return best[: _wanted(query)]


def _wanted(query: Query) -> int:
    return query.offset + query.limit + 1
