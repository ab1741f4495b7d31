"""An address on the robot's list, and what can become of it."""

from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

from geosearch.net.failures import Failure
from geosearch.ogc.addresses import normal_form
from geosearch.ogc.records import ServiceType
from geosearch.store.pages import key_of
from geosearch.text.urls import site_of


class Outcome(StrEnum):
    """The ends of an entry, other than the failures of its fetch."""

    READ = "read"
    SERVICE = "service"
    NOT_A_SERVICE = "not_a_service"
    MOVED = "moved"
    OTHER_HOST = "other_host"
    OUR_FAULT = "internal_error"


@dataclass(slots=True)
class Entry:
    url: str
    # The type of service to ask for, or None to read it as a page.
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
    # For a seed typed without a scheme: the other guess.
    fallback_url: str | None = None
    outcome: Outcome | Failure | None = None
    detail: str | None = None

    @property
    def id(self) -> UUID:
        return key_of(f"{self.ask} {normal_form(self.url)}" if self.ask else self.url)

    @property
    def site(self) -> str:
        return site_of(self.url)

    @property
    def typed(self) -> bool:
        return self.depth == 0
