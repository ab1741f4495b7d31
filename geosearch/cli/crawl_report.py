"""Tells how a crawl is going, and how it ended."""

from collections.abc import Iterator
from typing import Self

from sqlalchemy import Connection

from geosearch.cli.output import counted
from geosearch.robot.crawls import State
from geosearch.robot.reports import CrawlReport, Refusal, fruitless_seeds, list_refusals, report

_LISTED = 1000
_PRINTED = 10
_WHY = {
    State.OUT_OF_LINKS: "no links are left to follow",
    State.BUDGET_SPENT: "the request budget is spent; `geosearch crawl --max-requests N` goes on with N more",
    State.LOW_WEIGHT: "the links that are left promise too little (GEOSEARCH_MIN_WEIGHT); `geosearch crawl` goes on",
    State.PAUSED: "interrupted; `geosearch crawl` resumes",
    State.RUNNING: "the hosts that are left ask for a long wait; `geosearch crawl` resumes later",
}


def tally(crawl: CrawlReport) -> str:
    found = f"{counted(crawl.services, 'service')} with {counted(crawl.layers, 'layer')}"
    return f"{found}, from {counted(crawl.pages, 'page')} and {counted(crawl.requests, 'request')}"


def progress_line(crawl: CrawlReport) -> str:
    return f"Crawl {crawl.id}: {tally(crawl)}"


class Ending(CrawlReport):
    stopped: str
    # Seconds, by host.
    postponed: dict[str, float]
    refusals: list[Refusal]

    @classmethod
    def of(cls, connection: Connection, id: int, postponed: dict[str, float]) -> Self:
        crawl = report(connection, id)
        refusals = fruitless_seeds(connection, id, _PRINTED) + list_refusals(connection, id, None, _LISTED, 0).items
        return cls(**dict(crawl), stopped=_WHY[crawl.state], postponed=postponed, refusals=refusals)

    def lines(self) -> Iterator[str]:
        yield f"Found {tally(self)}."
        if self.refused:
            yield f"Refused or failed: {', '.join(f'{count} {reason}' for reason, count in self.refused.items())}."
        for refusal in self.refusals[:_PRINTED]:
            what = f" (unconfirmed {refusal.ask})" if refusal.ask else ""
            where = f"; linked from {refusal.found_on}" if refusal.found_on else ""
            yield f"  {refusal.url}{what}: {refusal.detail}{where}"
        if len(self.refusals) > _PRINTED:
            yield f"  The rest are at /crawls/{self.id}/refusals."
        for site, wait in self.postponed.items():
            yield f"Went on without {site}, which asks us to wait {wait:.0f} s more (GEOSEARCH_MAX_WAIT)."
        yield f"Stopped: {self.stopped}."
