"""Sends each receiver the alerts that it has not had, in batches, until it has taken them all.

Its row stays locked while a message is on its way. So a message is repeated only if the process or the database dies
between the receiver's taking it and our noting that.
"""

import logging
from collections import Counter
from datetime import timedelta
from itertools import takewhile
from typing import NamedTuple

from sqlalchemy import Connection, func, select, update

from geosearch.monitor.alerts import Alert, alerts_query
from geosearch.monitor.receivers import kind_of, send
from geosearch.settings import Settings
from geosearch.store.blocks import is_blocked
from geosearch.store.tables.monitoring import alerts, receivers, watches

log = logging.getLogger(__name__)

_IN_A_MESSAGE = 30
_IN_A_SUMMARY = 10
_FIRST_RETRY, _LONGEST_RETRY = 2, 900

_UNSENT = (
    alerts.c.watch_id == receivers.c.watch_id,
    alerts.c.id > receivers.c.sent_through,
    ~is_blocked(alerts.c.site),
)


class Message(NamedTuple):
    title: str
    body: str
    last_alert: int
    more_follow: bool


def hurry(connection: Connection) -> None:
    """A command that is about to end cannot wait for the next batch."""
    idle = select(receivers.c.watch_id, receivers.c.address).with_for_update(skip_locked=True)
    connection.execute(
        update(receivers).where(func.row(*receivers.primary_key).in_(idle)).values(not_before=func.now())
    )


def notify_one(connection: Connection, settings: Settings) -> bool:
    """Send one message that is due. Return whether there was any."""
    due = (
        receivers.c.not_before <= func.now(),
        watches.c.look_back.is_(None),
        select(alerts.c.id).where(*_UNSENT).exists(),
    )
    first = select(receivers, watches.c.name).join(watches).where(*due).order_by(receivers.c.not_before).limit(1)
    if not (receiver := connection.execute(first.with_for_update(of=receivers, skip_locked=True)).first()):
        return False
    message = _compose(connection, receiver.watch_id, receiver.name, receiver.sent_through)
    if send(receiver.address, message.title, message.body):
        outcome = {"sent_through": message.last_alert, "failures": 0}
        pause = 0 if message.more_follow else settings.notify_interval
    else:
        outcome = {"failures": receiver.failures + 1}
        pause = min(_LONGEST_RETRY, _FIRST_RETRY * 2 ** min(receiver.failures, 20))
        kind = kind_of(receiver.address)
        log.warning("The %s receiver of the watch %s took no message; its alerts are kept for it", kind, receiver.name)
    this = receivers.c.watch_id == receiver.watch_id, receivers.c.address == receiver.address
    not_before = func.clock_timestamp() + timedelta(seconds=pause)
    connection.execute(update(receivers).where(*this).values(not_before=not_before, **outcome))
    return True


def _compose(connection: Connection, watch_id: int, name: str, after: int) -> Message:
    unsent = alerts_query().where(alerts.c.watch_id == watch_id, alerts.c.id > after).order_by(alerts.c.id)
    waiting = [Alert(**row._asdict()) for row in connection.execute(unsent.limit(_IN_A_MESSAGE + 1))]
    if not waiting[0].looked_back:
        batch = list(takewhile(lambda alert: not alert.looked_back, waiting[:_IN_A_MESSAGE]))
        title = f"{name}: {len(batch)} new alert{'s' * (len(batch) > 1)}"
        return Message(title, _listed(batch), batch[-1].id, len(batch) < len(waiting))

    rows = connection.execute(unsent.with_only_columns(*alerts.c["id", "term", "looked_back"])).all()
    stored = list(takewhile(lambda row: row.looked_back, rows))
    by_term = Counter(row.term for row in stored).most_common(_IN_A_SUMMARY)
    body = (
        f"In what was stored already: {', '.join(f'{term} {count:,}' for term, count in by_term)}.\n\n"
        f"{_listed(waiting[: min(len(stored), _IN_A_SUMMARY)])}"
    )
    if len(stored) > _IN_A_SUMMARY:
        body += "\n\n`geosearch alerts` lists the rest."
    return Message(f"{name}: {len(stored):,} found in looking back", body, stored[-1].id, len(stored) < len(rows))


def _listed(batch: list[Alert]) -> str:
    return "\n\n".join("\n".join(alert.lines()) for alert in batch)
