"""Clears away the frontiers of old crawls, which are most of what a crawl stores."""

from datetime import timedelta

from sqlalchemy import Connection, delete, func, select, update

from geosearch.robot.reports import Totals, report
from geosearch.store.tables.crawling import crawl_sites, crawls, frontier

_KEPT_FOR = timedelta(days=30)
_KEPT_CRAWLS = 5


def clear_old_frontiers(connection: Connection) -> None:
    latest = select(crawls.c.id).order_by(crawls.c.id.desc()).limit(_KEPT_CRAWLS)
    old = crawls.c.totals.is_(None), crawls.c.ended_at < func.now() - _KEPT_FOR, crawls.c.id.not_in(latest)
    for id in connection.scalars(select(crawls.c.id).where(*old)).all():
        totals = report(connection, id).model_dump(include=set(Totals.model_fields))
        connection.execute(update(crawls).where(crawls.c.id == id).values(totals=totals))
        for table in (frontier, crawl_sites):
            connection.execute(delete(table).where(table.c.crawl_id == id))
