"""Starting, pausing and ending crawls."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from sqlalchemy import Connection, func, insert, select, update

from geosearch.errors import GeosearchError
from geosearch.net.guard import Access
from geosearch.ogc.addresses import asks_for_capabilities
from geosearch.robot import frontier
from geosearch.robot.entries import Entry, Outcome, Role
from geosearch.robot.leads import seed_entry
from geosearch.robot.strategies import STRATEGIES, Strategy
from geosearch.settings import Settings
from geosearch.store.tables import crawls
from geosearch.text.secrets import redact
from geosearch.text.urls import site_of, typed_urls

# Seeds and questions go before any page, whatever the strategy.
_FIRST = 1e9
_BY_ROLE = {Role.CANDIDATE: 6, Role.RESOURCE: 4, Role.CATALOGUE: 2}


class State(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    BUDGET_SPENT = "budget_spent"
    OUT_OF_LINKS = "out_of_links"


@dataclass(frozen=True)
class Crawl:
    id: int
    strategy: Strategy
    access: Access
    same_host: bool

    @cached_property
    def _seed_sites(self) -> set[str]:
        return {site_of(f"http://{f'[{host}]' if ':' in host else host}/") for host, _ in self.access.typed}

    def rank(self, entry: Entry, pages_read: int = 0) -> Entry:
        if entry.typed or entry.role != Role.PAGE:
            entry.priority = _FIRST + 10 * entry.typed + _BY_ROLE.get(entry.role, 0) + asks_for_capabilities(entry.url)
        else:
            entry.priority = self.strategy.priority(entry, pages_read)
        if self.same_host and entry.site not in self._seed_sites:
            entry.outcome, entry.detail = Outcome.OTHER_HOST, "--same-host leaves other hosts alone"
        return entry


def seed_urls(seed: str) -> list[str]:
    if urls := typed_urls(seed):
        return urls
    raise GeosearchError(f"{redact(seed)!r} is no web address; a seed looks like https://example.org/maps")


def start_crawl(
    connection: Connection, settings: Settings, seeds: Sequence[str], strategy: str, same_host: bool = False
) -> int:
    guesses = [seed_urls(seed) for seed in seeds]
    access = Access.to((url for urls in guesses for url in urls), settings)
    new = insert(crawls).values(
        seeds=[urls[0] for urls in guesses],
        strategy=strategy,
        same_host=same_host,
        access=access.model_dump(mode="json"),
        state=State.RUNNING,
        budget_left=settings.max_requests,
    )
    crawl = load_crawl(connection, connection.execute(new.returning(crawls.c.id)).scalar_one())
    frontier.record(connection, crawl.id, [], (crawl.rank(seed_entry(*urls)) for urls in guesses))
    return crawl.id


def load_crawl(connection: Connection, id: int) -> Crawl:
    row = connection.execute(select(*crawls.c["strategy", "access", "same_host"]).where(crawls.c.id == id)).one()
    return Crawl(id, STRATEGIES[row.strategy](), Access.model_validate(row.access), row.same_host)


def resume_crawl(connection: Connection, more_requests: int | None, changes: dict[str, object]) -> int:
    """Set going again the latest crawl with addresses left, with a new budget and access rules if any are given."""
    unfinished = select(crawls).where(crawls.c.state != State.OUT_OF_LINKS).order_by(crawls.c.id.desc()).limit(1)
    crawl = connection.execute(unfinished.with_for_update()).first()
    if not crawl:
        raise GeosearchError("there is no crawl to resume; start one with: geosearch crawl https://example.org/maps")
    given = {name: value for name, value in changes.items() if value is not None}
    access = Access.model_validate(crawl.access | given).model_dump(mode="json")
    budget = more_requests or crawl.budget_left
    resumed = {"state": State.RUNNING, "ended_at": None, "budget_left": budget, "access": access}
    connection.execute(update(crawls).where(crawls.c.id == crawl.id).values(resumed))
    return int(crawl.id)


def state_of(connection: Connection, id: int) -> State:
    return State(connection.execute(select(crawls.c.state).where(crawls.c.id == id)).scalar_one())


def stop_crawl(connection: Connection, id: int, state: State) -> None:
    running = crawls.c.id == id, crawls.c.state == State.RUNNING
    connection.execute(update(crawls).where(*running).values(state=state, ended_at=func.now()))
