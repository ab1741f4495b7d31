"""Topics as they are shown: the articles about one event."""

from datetime import date
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field, field_validator
from sqlalchemy import ColumnElement, Connection, Select, func, select

from geosearch.errors import GeosearchError, NotFound
from geosearch.monitor.areas import Area, labels_of
from geosearch.store.blocks import is_blocked
from geosearch.store.paging import Slice, one_slice
from geosearch.store.tables.analysis import analyses, topics
from geosearch.store.tables.monitoring import articles, sources
from geosearch.text.tokens import search_tokens
from geosearch.vocabulary import active_vocabulary

_LISTED_ARTICLES = 500


class TopicSummary(BaseModel):
    id: int
    label: str = Field(description="The title of its most typical article.")
    keywords: list[str]
    category: str | None
    concepts: list[str]
    places: list[str]
    sources: list[str]
    first_on: date
    last_on: date
    articles: int = Field(description="Without reprints.")
    reprints: int

    _labelled = field_validator("places")(labels_of)


class Member(BaseModel):
    id: UUID
    url: str
    title: str
    source: str
    day: date
    category: str | None
    reprint_of: UUID | None


class Topic(TopicSummary):
    members: list[Member] = Field(description=f"Its latest {_LISTED_ARTICLES} articles and reprints.")


_SOURCE = func.coalesce(sources.c.name, articles.c.site)


def _of_members(*columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    return select(*columns).select_from(analyses.join(articles).outerjoin(sources)).where(~is_blocked(articles.c.site))


_OWN = analyses.c.topic_id == topics.c.id
_TOPICS = select(
    *topics.c["id", "label", "keywords", "category", "concepts", "places", "first_on", "last_on"],
    topics.c.size.label("articles"),
    _of_members(func.array_agg(_SOURCE.distinct())).where(_OWN).label("sources"),
    select(func.count(analyses.c.reprint_of)).where(_OWN).label("reprints"),
).where(_of_members(analyses.c.article_id).where(_OWN).exists())


def list_topics(
    connection: Connection, q: str, area: Area | None, category: str | None, min_articles: int, limit: int, offset: int
) -> Slice[TopicSummary]:
    """Latest first."""
    query = _TOPICS.where(topics.c.size >= min_articles).order_by(
        topics.c.last_on.desc(), topics.c.size.desc(), topics.c.id
    )
    if q.strip():
        query = query.where(_mentions(q))
    if area:
        query = query.where(topics.c.regions.overlap(area.place_ids()))
    if category:
        query = query.where(topics.c.category == category.lower())
    return one_slice(connection, query, TopicSummary, limit, offset)


def get_topic(connection: Connection, id: int) -> Topic:
    """One that has become part of another is found as that."""
    for known_by in (topics.c.id == id, topics.c.former_ids.contains([id])):
        if row := connection.execute(_TOPICS.where(known_by)).first():
            listed = _of_members(
                *articles.c["id", "url", "title"], _SOURCE.label("source"), *analyses.c["day", "category", "reprint_of"]
            )
            latest = listed.where(analyses.c.topic_id == row.id).order_by(analyses.c.day.desc()).limit(_LISTED_ARTICLES)
            return Topic(**row._asdict(), members=[Member(**each._asdict()) for each in connection.execute(latest)])
    raise NotFound(f"there is no topic {id}")


def _mentions(q: str) -> ColumnElement[bool]:
    """A concept's name also finds the topics in other languages."""
    in_words: ColumnElement[bool] = topics.c.words.contains(search_tokens(q) or [""])
    try:
        return in_words | topics.c.concepts.overlap(sorted(active_vocabulary().expand(q)))
    except GeosearchError:
        return in_words
