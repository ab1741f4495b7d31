"""Sends each receiver the alerts that it has not had, in batches, until it has taken them all.

A receiver is locked while a message is on its way. So a message is repeated only if the process or the database dies
between the receiver's taking it and our noting that.
"""

import logging
from collections import Counter
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, select, update

from geosearch.monitor.alerts import Alert, alerts_query
from geosearch.monitor.receivers import kind_of, sender_to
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


def hurry(connection: Connection) -> datetime:
    """Make every receiver due, for a command that cannot wait for the next batch. Return the time."""
    idle = select(receivers.c.watch_id, receivers.c.address).with_for_update(skip_locked=True)
    connection.execute(
        update(receivers).where(func.row(*receivers.primary_key).in_(idle)).values(not_before=func.now())
    )
    return connection.execute(select(func.now())).scalar_one()


def notify_one(connection: Connection, settings: Settings, last_retry: datetime | None = None) -> bool:
    """Send one message that is due, but no retry that fell due after `last_retry`. Return whether there was any."""
    if not (receiver := _claim(connection, last_retry)):
        return False
    # Apprise takes seconds to load. Were the database lost meanwhile, composing fails before anything is sent.
    send = sender_to(receiver.address)
    if not (message := _compose(connection, receiver.watch_id, receiver.name, receiver.sent_through)):
        return True  # Its watch has just been removed.
    if send(message.title, message.body):
        outcome = {"sent_through": func.greatest(receivers.c.sent_through, message.last_alert), "failures": 0}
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


def _claim(connection: Connection, last_retry: datetime | None) -> Row[*tuple[Any, ...]] | None:
    """A lock on its row would make a change to the watch, and the scans behind that, wait for a receiver that hangs."""
    due = select(receivers, watches.c.name).join(watches).order_by(receivers.c.failures > 0, receivers.c.not_before)
    due = due.where(
        receivers.c.not_before <= func.now(), watches.c.look_back.is_(None), select(alerts).where(*_UNSENT).exists()
    )
    if last_retry:
        due = due.where((receivers.c.failures == 0) | (receivers.c.not_before <= last_retry))
    for candidate in connection.execute(due).all():
        lock = func.pg_try_advisory_xact_lock(func.hashtextextended(candidate.address, candidate.watch_id))
        # Read again, since another worker may have served it just before the lock was ours.
        again = due.where(receivers.c.watch_id == candidate.watch_id, receivers.c.address == candidate.address)
        if connection.scalar(select(lock)) and (receiver := connection.execute(again).first()):
            return receiver
    return None


def _compose(connection: Connection, watch_id: int, name: str, after: int) -> Message | None:
    unsent = alerts_query().where(alerts.c.watch_id == watch_id, alerts.c.id > after).order_by(alerts.c.id)
    waiting = [Alert(**row._asdict()) for row in connection.execute(unsent.limit(_IN_A_MESSAGE + 1))]
    if not waiting:
        return None
    if not waiting[0].looked_back:
        batch = list(takewhile(lambda alert: not alert.looked_back, waiting[:_IN_A_MESSAGE]))
        title = f"{name}: {len(batch)} new alert{'s' * (len(batch) > 1)}"
        return Message(title, _listed(batch), batch[-1].id, len(batch) < len(waiting))

    rows = connection.execute(unsent.with_only_columns(*alerts.c["id", "term", "looked_back"])).all()
    if not (stored := list(takewhile(lambda row: row.looked_back, rows))):
        return None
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
