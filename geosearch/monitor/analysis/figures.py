"""The crop figures of all stored texts. Where sources disagree, both stand."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import Field, computed_field
from sqlalchemy import Connection, Select, Table, delete, func, null, select

from geosearch.errors import BadParameter
from geosearch.facts import Fact, crop_named, extract_facts
from geosearch.monitor.areas import Area, labels_of, regions_of
from geosearch.store.blocks import is_blocked
from geosearch.store.bulk import append
from geosearch.store.paging import Slice, one_slice
from geosearch.store.tables.analysis import facts
from geosearch.store.tables.monitoring import articles
from geosearch.text.sheets import write_csv

log = logging.getLogger(__name__)

Measure = Literal["output", "area", "yield"]

ALL = 2**31

_COLUMNS = (
    *("region", "place", "place_label", "crop", "year", "measure", "value", "unit", "qualifier"),
    *("sentence", "url", "title", "published_at"),
)


class Figure(Fact):
    id: int
    url: str
    title: str
    published_at: datetime | None = Field(description="Of its article.")

    @computed_field(description="The name of `place` in the gazetteer.")  # type: ignore[prop-decorator]
    @property
    def place_label(self) -> str | None:
        return "".join(labels_of([self.place])) if self.place else None


@dataclass(frozen=True)
class FigureQuery:
    crop: str | None = None
    measure: Measure | None = None
    years: str | None = None
    area: Area | None = None

    def select(self) -> Select[*tuple[Any, ...]]:
        query = select(facts).where(~is_blocked(facts.c.site))
        if self.crop:
            if not (crop := crop_named(self.crop)):
                raise BadParameter(
                    "crop", f"no crop is called {self.crop[:60]!r}; try one such as crop=wheat or crop=玉米"
                )
            query = query.where(facts.c.crop == crop)
        if self.measure:
            query = query.where(facts.c.measure == self.measure)
        if self.years:
            query = query.where(facts.c.year.between(*_years(self.years)))
        return query.where(facts.c.regions.overlap(self.area.place_ids())) if self.area else query


def read_figures(connection: Connection, table: Table, ids: Sequence[UUID]) -> None:
    """Replace those of these articles or pages. A page that is an article too is left to the article's cleaner text."""
    published_at = table.c.published_at if table is articles else null()
    texts = select(*table.c["id", "url", "site", "title", "text"], published_at.label("published_at"))
    texts = texts.where(table.c.id == func.any(list(ids)))
    if table is not articles:
        texts = texts.where(table.c.id.not_in(select(articles.c.id).where(articles.c.id == func.any(list(ids)))))
    rows = connection.execute(texts).all()
    connection.execute(delete(facts).where(facts.c.text_id == func.any([row.id for row in rows])))
    found = []
    for row in rows:
        # A page has a block on each line, and only a blank line ends a sentence.
        text = row.text if table is articles else row.text.replace("\n", "\n\n")
        about = {
            "text_id": row.id,
            "url": row.url,
            "site": row.site,
            "title": row.title,
            "published_at": row.published_at,
        }
        try:
            read = extract_facts(text, title=row.title, published=row.published_at and row.published_at.date())
        except Exception:
            # The scan would try this text for ever, and no alert behind it would be raised.
            log.exception("could not read the figures of %s", row.url)
            continue
        for fact in read:
            found.append(about | dict(fact) | {"regions": regions_of(filter(None, [fact.place]))})
    append(connection, facts, found)


def list_figures(connection: Connection, query: FigureQuery, limit: int, offset: int) -> Slice[Figure]:
    order = facts.c.year.desc().nulls_last(), *facts.c["place", "crop", "measure", "id"]
    return one_slice(connection, query.select().order_by(*order), Figure, limit, offset)


def as_csv(figures: Sequence[Figure]) -> bytes:
    return write_csv(_COLUMNS, (map(figure.model_dump(mode="json").get, _COLUMNS) for figure in figures))


def _years(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{4})?\s*(?:([-–/]|\.\.)\s*(\d{4}|\.\.)?)?\s*", text, re.ASCII)
    if match and any(year and year.isdigit() for year in (match[1], match[3])):
        first = int(match[1] or 0)
        last = int(match[3]) if (match[3] or "").isdigit() else 9999 if match[2] else first
        if first <= last:
            return first, last
    raise BadParameter("years", "a year or a range, such as years=2015-2024 or years=2020-")
