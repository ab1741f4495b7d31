"""What a site's robots.txt files allow, remembered for the crawl's other visits."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from geosearch.net.failures import Failure, FetchError
from geosearch.net.fetcher import Admit, Fetcher
from geosearch.net.robots import Rules, fetch_robots
from geosearch.store.bulk import upsert
from geosearch.store.tables import robots
from geosearch.text.urls import origin_of

_KEEP_RULES = timedelta(hours=24)
_KEEP_FAILURE = timedelta(minutes=10)

_KNOWN = select(*robots.c["origin", "text", "failure"]).where(
    robots.c.crawl_id == bindparam("crawl"), robots.c.site == bindparam("site"), robots.c.expires_at > func.now()
)


class Permission:
    def __init__(self, fetcher: Fetcher, crawl_id: int, site: str) -> None:
        self._fetcher, self._crawl_id, self._site = fetcher, crawl_id, site
        self._verdicts: dict[str, Rules | FetchError] = {}
        self._unsaved: list[dict[str, Any]] = []

    def load(self, connection: Connection) -> None:
        for origin, text, failure in connection.execute(_KNOWN, {"crawl": self._crawl_id, "site": self._site}):
            self._adopt(origin, text, failure)

    def save(self, connection: Connection) -> None:
        upsert(connection, robots, self._unsaved)
        self._unsaved = []

    async def check(self, url: str, admit: Admit, *, last_try: bool) -> None:
        """Raise a FetchError unless the address may be fetched."""
        origin = origin_of(url)
        if origin not in self._verdicts:
            try:
                self._remember(origin, await fetch_robots(self._fetcher, origin, admit))
            except FetchError as error:
                if error.failure.may_pass and not last_try:
                    raise
                self._remember(origin, str(error), error.failure)
        verdict = self._verdicts[origin]
        if isinstance(verdict, FetchError):
            raise Barred(verdict.failure, str(verdict))
        verdict.check(url)

    def sitemaps(self, url: str) -> list[str]:
        rules = self._verdicts.get(origin_of(url))
        return rules.sitemaps(url) if isinstance(rules, Rules) else []

    def _remember(self, origin: str, text: str, failure: Failure | None = None) -> None:
        self._adopt(origin, text, failure)
        expires_at = datetime.now(UTC) + (_KEEP_FAILURE if failure else _KEEP_RULES)
        row = {"origin": origin, "text": text, "failure": failure, "expires_at": expires_at}
        self._unsaved.append({"crawl_id": self._crawl_id, "site": self._site} | row)

    def _adopt(self, origin: str, text: str, failure: str | None) -> None:
        if failure:
            self._verdicts[origin] = FetchError(Failure(failure), text)
        else:
            self._verdicts[origin] = rules = Rules(text)
            self._fetcher.paces[self._site].slow_to(rules.crawl_delay)


class Barred(FetchError):
    """An origin's robots.txt could not be had, so nothing else there is asked for either."""
