"""Learns from a crawl so far, and ranks its waiting addresses again.

Pages and links that led to a confirmed service are the positive samples, and those that led nowhere the negative ones.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, text

from geosearch.robot import frontier
from geosearch.robot.entries import Entry
from geosearch.robot.focus.discriminators import Batch
from geosearch.robot.focus.knowledge import Knowledge
from geosearch.robot.focus.terms import link_terms
from geosearch.robot.focus.topics import Step
from geosearch.robot.strategies import Focused
from geosearch.store.bulk import as_json

_MAX_SERVICES = 500
_MAX_LINKS_TO_GO = 5
_LATEST = 1500
_TOP_LEVEL = 1500
_RANKED_AGAIN = 3000
_MAX_TRIED = 20_000

# A guess teaches which guesses to make, but nothing of the page that prompted it.
_WAYS = text("""
    WITH RECURSIVE way AS (
        (SELECT CASE WHEN role = 'guess' THEN id ELSE parent END AS id, 0 AS links_to_go, role <> 'guess' AS goes_on
         FROM frontier WHERE crawl_id = :crawl AND outcome = 'service' ORDER BY position DESC LIMIT :services)
        UNION
        SELECT parent, links_to_go + 1, role <> 'guess' FROM way JOIN frontier USING (id)
        WHERE crawl_id = :crawl AND goes_on AND role <> 'guess' AND links_to_go < :furthest
    )
    SELECT id, min(links_to_go) FROM way WHERE id IS NOT NULL GROUP BY id
""")

_FETCHED = text(f"""
    SELECT {frontier.COLUMNS} FROM frontier WHERE crawl_id = :crawl AND id = ANY(ARRAY(
        SELECT CAST(value AS bigint) FROM json_array_elements_text(:ways)
        UNION (SELECT id FROM frontier WHERE crawl_id = :crawl AND outcome IS NOT NULL AND role IN ('page', 'guess')
               ORDER BY position DESC LIMIT :latest)
        UNION (SELECT id FROM frontier WHERE crawl_id = :crawl AND outcome = 'read' AND site_depth <= 1
               ORDER BY site_depth, id LIMIT :top_level)
    )) AND role IN ('page', 'guess') AND outcome IS NOT NULL ORDER BY position
""")

# Ranking everything again would grow with the frontier. These are the ones that learning can raise the most.
_WORTH_ANOTHER_LOOK = text(f"""
    SELECT {frontier.COLUMNS} FROM frontier
    LEFT JOIN json_to_recordset(:relevant) AS page (page_id bigint, relevance float) ON page_id = parent
    WHERE crawl_id = :crawl AND outcome IS NULL AND role IN ('page', 'guess') AND depth > 0
    ORDER BY weight + 2 * coalesce(relevance, 0) + 10 * priority DESC LIMIT :limit
""")


def learn(connection: Connection, crawl_id: int, discriminator: str) -> None:
    crawl = {"crawl": crawl_id}
    limits = {"services": _MAX_SERVICES, "furthest": _MAX_LINKS_TO_GO}
    ways: dict[int, int] = dict(connection.execute(_WAYS, crawl | limits).all())
    asked = crawl | {"ways": as_json(list(ways)), "latest": _LATEST, "top_level": _TOP_LEVEL}
    fetched = frontier.entries(connection.execute(_FETCHED, asked))
    if not (pages := {entry.id: entry.terms for entry in fetched if entry.terms}):
        return

    knowledge = Knowledge.load(connection, discriminator)
    _grow_topics(knowledge, fetched, ways)
    relevance = {id: knowledge.topics.relevance(terms) for id, terms in pages.items()}
    _train(knowledge, fetched, ways, relevance)
    knowledge.save(connection, discriminator)
    _rank_again(connection, crawl_id, Focused(knowledge), relevance)


def _grow_topics(knowledge: Knowledge, fetched: Sequence[Entry], ways: dict[int, int]) -> None:
    pages = [(entry, entry.terms) for entry in fetched if entry.terms]
    of_site = {entry.site: terms for entry, terms in reversed(pages) if entry.site_depth == 0}
    steps = (Step(terms, ways[entry.id], of_site.get(entry.site, {})) for entry, terms in pages if entry.id in ways)
    knowledge.topics = knowledge.topics.regrown([terms for entry, terms in pages if entry.site_depth <= 1], steps)


def _train(knowledge: Knowledge, fetched: Sequence[Entry], ways: dict[int, int], relevance: dict[int, float]) -> None:
    samples, outcomes = [], []
    tried: Counter[tuple[str, str]] = Counter()
    for entry in fetched:
        if not entry.typed:
            _reweigh(entry, relevance)
            terms = link_terms(entry.label, entry.url)
            tried.update((term, entry.site) for term in terms)
            samples.append(knowledge.link_sample(entry, terms))
            outcomes.append(entry.id in ways)
        if entry.terms:
            samples.append(knowledge.page_sample(entry.terms, relevance[entry.id]))
            outcomes.append(entry.id in ways)
    knowledge.discriminator.fit(Batch.of(samples), np.array(outcomes, np.float32))
    # One site's many links count for less, or a calendar could wear out a good word.
    tries: Counter[str] = Counter()
    for (term, _), count in tried.items():
        tries[term] += min(count, 3)
    knowledge.tried = dict((tries | Counter(knowledge.tried)).most_common(_MAX_TRIED))


def _rank_again(connection: Connection, crawl_id: int, strategy: Focused, relevance: dict[int, float]) -> None:
    relevant = [{"page_id": id, "relevance": value} for id, value in relevance.items() if value > 0.1]
    asked = {"crawl": crawl_id, "relevant": as_json(relevant), "limit": _RANKED_AGAIN}
    waiting = frontier.entries(connection.execute(_WORTH_ANOTHER_LOOK, asked))
    before = [entry.score for entry in waiting]
    for entry in waiting:
        _reweigh(entry, relevance)
    strategy.score(waiting)
    moved = [entry for entry, score in zip(waiting, before, strict=True) if not 0.7 * score < entry.score < 1.4 * score]
    frontier.rescore(connection, crawl_id, moved)


def _reweigh(entry: Entry, relevance: dict[int, float]) -> None:
    """Its page may have been read before the words on it were understood."""
    entry.context = max(entry.context, relevance.get(entry.parent or 0, 0))
    entry.weight = max(entry.weight, entry.context)
