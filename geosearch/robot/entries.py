"""An address on the robot's list, and what can become of it."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

from geosearch.net.failures import Failure
from geosearch.ogc.addresses import normal_form
from geosearch.ogc.records import ServiceType
from geosearch.store.pages import key_of
from geosearch.text.urls import site_of


class Role(StrEnum):
    PAGE = "page"
    # A script, its configuration, or a metadata record.
    RESOURCE = "resource"
    CATALOGUE = "catalogue"
    # Something pointed at it as a service.
    CANDIDATE = "candidate"
    # Nothing did, but services are often found there.
    GUESS = "guess"


class Outcome(StrEnum):
    """The ends of an entry, other than the failures of its fetch."""

    READ = "read"
    SERVICE = "service"
    NOT_A_SERVICE = "not_a_service"
    DRAWN_BY_SCRIPTS = "drawn_by_scripts"
    MOVED = "moved"
    OTHER_HOST = "other_host"
    OUR_FAULT = "internal_error"


@dataclass(slots=True)
class Entry:
    url: str
    role: Role = Role.PAGE
    # The type of service to ask for, or None to fetch the address as it is.
    ask: ServiceType | None = None
    label: str = ""
    found_on: str | None = None
    # Links followed since a seed, and since this site was entered.
    depth: int = 0
    site_depth: int = 0
    # What the page that links to it passes on. Its meaning is the strategy's.
    weight: float = 1
    priority: float = 0
    redirects: int = 0
    tries: int = 0
    # In a catalogue: how many pages just before it had no records.
    empty_pages: int = 0
    # For a seed typed without a scheme: the other guess.
    fallback_url: str | None = None
    outcome: Outcome | Failure | None = None
    detail: str | None = None
    # Entries with one id are fetched once. It follows from the address unless it is given.
    id: str = ""

    def __post_init__(self) -> None:
        if not self.id:
            self.id = key_of(f"{self.ask} {normal_form(self.ask, self.url)}" if self.ask else self.url).hex

    @property
    def site(self) -> str:
        return site_of(self.url)

    @property
    def typed(self) -> bool:
        return self.depth == 0

    def but(self, **changes: Any) -> Self:
        """Return a new, waiting entry that was reached the same way."""
        fresh: dict[str, Any] = {"id": "", "tries": 0, "fallback_url": None, "outcome": None, "detail": None}
        return replace(self, **fresh | changes)
