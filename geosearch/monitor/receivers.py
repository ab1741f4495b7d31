"""Where a watch's alerts are sent, through Apprise. An address holds passwords and tokens, and is never shown."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field
from sqlalchemy import Connection, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from geosearch.errors import BadParameter
from geosearch.store.tables.monitoring import alerts, receivers

if TYPE_CHECKING:
    from apprise import NotifyBase

_SECONDS_TO_ANSWER = 30
# Chat services would ring everyone's phone for a web page that says so.
_MENTION = re.compile(r"@(?=everyone|here|channel|all\b|room\b)|<(?=[@!#])")


class Receiver(BaseModel):
    kind: str = Field(description="The scheme of its address, such as mailto.")
    unsent: int
    failures: int = Field(description="Tries in a row that it has not taken.")


def set_receivers(connection: Connection, watch_id: int, addresses: Sequence[str]) -> None:
    """A new one hears only of what comes from now on."""
    for number, address in enumerate(addresses, 1):
        if not _service(address):
            problem = f"address {number} is neither a webhook nor an Apprise address like mailtos://user:password@host"
            raise BadParameter("notify", problem)
    of_watch = receivers.c.watch_id == watch_id
    connection.execute(delete(receivers).where(of_watch, receivers.c.address.not_in(addresses)))
    latest = select(func.coalesce(func.max(alerts.c.id), 0)).where(alerts.c.watch_id == watch_id).scalar_subquery()
    for address in addresses:
        new = insert(receivers).values(watch_id=watch_id, address=address, sent_through=latest)
        connection.execute(new.on_conflict_do_nothing())


def receivers_of(connection: Connection, watch_id: int) -> list[Receiver]:
    unsent = select(func.count()).where(alerts.c.watch_id == watch_id, alerts.c.id > receivers.c.sent_through)
    rows = connection.execute(select(receivers, unsent.label("unsent")).where(receivers.c.watch_id == watch_id))
    return [Receiver(kind=kind_of(row.address), unsent=row.unsent, failures=row.failures) for row in rows]


def kind_of(address: str) -> str:
    return address.strip().partition(":")[0].lower()


def sender_to(address: str) -> Callable[[str, str], bool]:
    """Return a function that sends a title and a body, and says whether the receiver took them."""
    from apprise import Apprise, NotifyFormat

    service = _service(address)

    def send(title: str, body: str) -> bool:
        body = _MENTION.sub("\\g<0>\u200b", body)
        return bool(service and Apprise(service).notify(body, title, body_format=NotifyFormat.TEXT))

    return send


def _service(address: str) -> "NotifyBase | None":
    from apprise import Apprise, AppriseAsset, OverflowMode

    asset, address = AppriseAsset(app_id="geosearch", app_desc="geosearch", async_mode=False), address.strip()
    # Apprise knows the web addresses of some chat services. Any other is a webhook that takes JSON.
    service = Apprise.instantiate(address, asset)
    if not service and address.lower().startswith(("http://", "https://")):
        service = Apprise.instantiate(_as_webhook(address), asset)
    if service:
        service.overflow_mode = OverflowMode.SPLIT
        service.socket_read_timeout = max(service.socket_read_timeout, _SECONDS_TO_ANSWER)
    return service


def _as_webhook(address: str) -> str:
    """Apprise passes on only parameters that begin with a minus. A redirect would turn the POST into an empty GET."""
    path, _, query = address[len("http") :].partition("#")[0].partition("?")
    passed_on = [f"-{parameter}" for parameter in query.replace("+", "%20").split("&") if parameter]
    return f"json{path}?{'&'.join([*passed_on, 'redirect=no'])}"
