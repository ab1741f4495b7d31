"""The pages that the robot has read."""

from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Self
from uuid import UUID

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from geosearch.errors import NotFound
from geosearch.store.blocks import is_blocked
from geosearch.store.bulk import upsert
from geosearch.store.paging import Slice, one_slice
from geosearch.store.tables.index import pages
from geosearch.store.tagging import text_tags
from geosearch.store.unscanned import Stored, note_unscanned
from geosearch.text.pages import Page
from geosearch.text.secrets import redact
from geosearch.text.urls import site_of
from geosearch.vocabulary import active_vocabulary

_MAX_TITLE = 1000


class PageSummary(BaseModel):
    id: UUID
    url: str
    site: str
    title: str
    length: int = Field(description="In bytes, as it was served.")
    internal_links: int
    external_links: int
    fetched_at: datetime
    concepts: list[str] = []


class PageRecord(PageSummary):
    text: str

    @classmethod
    def of(cls, page: Page, length: int) -> Self:
        site = site_of(page.url)
        linked_sites = [site_of(link.url) for link in page.links if link.tag in ("a", "area")]
        return cls(
            id=address_id(page.url),
            url=redact(page.url),
            site=site,
            title=redact(page.title[:_MAX_TITLE]),
            text=redact(page.text),
            length=length,
            internal_links=linked_sites.count(site),
            external_links=len(linked_sites) - linked_sites.count(site),
            fetched_at=datetime.now(UTC),
        )


def address_id(url: str) -> UUID:
    return UUID(bytes=blake2b(url.encode(), digest_size=16).digest())


def save_pages(connection: Connection, records: Sequence[PageRecord]) -> None:
    if not records:
        return
    vocabulary = active_vocabulary()
    rows = {record.id: dict(record) | text_tags(vocabulary, record.title, record.text) for record in records}
    upsert(connection, pages, list(rows.values()))
    note_unscanned(connection, Stored.PAGE, rows)


def list_pages(
    connection: Connection, site: str | None, topic: str | None, limit: int, offset: int
) -> Slice[PageSummary]:
    query = select(*pages.c[*PageSummary.model_fields]).where(~is_blocked(pages.c.site))
    if site:
        query = query.where(pages.c.site == site)
    if topic:
        query = query.where(pages.c.concepts.overlap(sorted(active_vocabulary().expand(topic))))
    return one_slice(connection, query.order_by(pages.c.fetched_at.desc(), pages.c.id), PageSummary, limit, offset)


def get_page(connection: Connection, id: UUID) -> PageRecord:
    row = connection.execute(select(pages).where(pages.c.id == id, ~is_blocked(pages.c.site))).first()
    if not row:
        raise NotFound(f"there is no page {id}")
    return PageRecord(**row._asdict())
