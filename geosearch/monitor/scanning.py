"""Holds what is stored against the watches, a batch to a transaction.

One scan runs at a time, so alerts are committed in the order of their ids, which receivers count on.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, Text, cast, delete, func, select, text, update

from geosearch.monitor.alerts import About, Catch
from geosearch.monitor.documents import TABLES, Document, load_documents
from geosearch.monitor.lookout import Lookout, catch_in, catches
from geosearch.monitor.watches import Criteria
from geosearch.store.bulk import append
from geosearch.store.locks import Lock
from geosearch.store.records import Health
from geosearch.store.tables.health import changes, checks
from geosearch.store.tables.monitoring import alerts, unscanned, watches
from geosearch.store.unscanned import Stored
from geosearch.vocabulary import active_vocabulary

_AT_ONCE = 100

_SEE = text("""
    INSERT INTO sightings (watch_id, key) SELECT :watch, unnest(CAST(:keys AS bigint[]))
    ON CONFLICT DO NOTHING RETURNING key
""")

# Building one takes seconds for a long list of terms.
_lookouts: dict[tuple[int, datetime, str], Lookout] = {}


def scan_some(connection: Connection, *, wait: bool = False) -> bool:
    """Return whether there was anything to do. Without `wait`, another scan under way counts as nothing."""
    lock = func.pg_advisory_xact_lock if wait else func.pg_try_advisory_xact_lock
    if connection.scalar(select(lock(Lock.SCAN, 0))) is False:
        return False
    # Taken before the watches are read: one that is added in between will find these when it looks back.
    batch = connection.execute(select(unscanned).order_by(unscanned.c.id).limit(_AT_ONCE)).all()
    known = select(*watches.c["id", "changed_at", "look_back"]).order_by(watches.c.id).with_for_update(key_share=True)
    standing = connection.execute(known).all()
    behind = next((watch for watch in standing if watch.look_back is not None), None)
    if not batch and not behind:
        return False
    lookouts = _lookouts_of(connection, standing)
    if behind:
        _look_back(connection, behind, lookouts[behind.id])
    else:
        _scan(connection, batch, lookouts)
    return True


def _lookouts_of(connection: Connection, standing: Sequence[Row[*tuple[Any, ...]]]) -> dict[int, Lookout]:
    vocabulary = active_vocabulary()
    keys = {watch.id: (watch.id, watch.changed_at, vocabulary.digest) for watch in standing}
    for outdated in _lookouts.keys() - keys.values():
        del _lookouts[outdated]
    for id, key in keys.items():
        if key not in _lookouts:
            criteria = connection.scalar(select(watches.c.criteria).where(watches.c.id == id))
            _lookouts[key] = Lookout(Criteria.model_validate(criteria), vocabulary)
    return {id: _lookouts[key] for id, key in keys.items()}


def _scan(connection: Connection, batch: Sequence[Row[*tuple[Any, ...]]], lookouts: dict[int, Lookout]) -> None:
    connection.execute(delete(unscanned).where(unscanned.c.id.in_([row.id for row in batch])))
    keys: defaultdict[Stored, list[str]] = defaultdict(list)
    for row in batch:
        keys[row.kind].append(row.key)
    if readers := {id: lookout for id, lookout in lookouts.items() if lookout.has_words}:
        for kind in TABLES.keys() & keys.keys():
            for document in load_documents(connection, kind, keys[kind]):
                for id, lookout in readers.items():
                    _raise(connection, id, _unseen(connection, id, lookout, document))
    if minders := {id: lookout for id, lookout in lookouts.items() if lookout.outages}:
        for service, outage in _outages(connection, keys[Stored.CHANGE]):
            for id, lookout in minders.items():
                _raise(connection, id, [outage] if lookout.minds(service) else [])


def _look_back(connection: Connection, watch: Row[*tuple[Any, ...]], lookout: Lookout) -> None:
    """`look_back` has, for each kind of thing, the last id that has been seen."""
    progress = None
    for kind, table in TABLES.items() if lookout.has_words else ():
        later = select(cast(table.c.id, Text)).order_by(table.c.id).limit(_AT_ONCE)
        if last := watch.look_back.get(kind):
            later = later.where(table.c.id > cast(cast(last, Text), table.c.id.type))
        if keys := connection.scalars(later).all():
            for document in load_documents(connection, kind, keys):
                _raise(connection, watch.id, _unseen(connection, watch.id, lookout, document), looked_back=True)
            progress = watch.look_back | {kind: keys[-1]}
            break
    connection.execute(update(watches).where(watches.c.id == watch.id).values(look_back=progress))


def _unseen(connection: Connection, watch_id: int, lookout: Lookout, document: Document) -> Iterable[Catch]:
    if not (sightings := {each.key: each for each in reversed(lookout.sightings(document))}):
        return ()
    new = set(connection.scalars(_SEE, {"watch": watch_id, "keys": list(sightings)}))
    in_order = sorted((sightings[key] for key in new), key=lambda each: (each.document.layer or "", each.start))
    return catches(in_order)


def _outages(connection: Connection, change_ids: Sequence[str]) -> Iterator[tuple[Document, Catch]]:
    same_check = (checks.c.service_id == changes.c.service_id) & (checks.c.run_id == changes.c.run_id)
    query = (
        select(changes, checks.c.message).outerjoin(checks, same_check).where(changes.c.id.in_(map(int, change_ids)))
    )
    for change in connection.execute(query.order_by(changes.c.id)).all():
        is_down = Health(change.after).is_down
        sentence = (
            f"It is {change.after}: {change.message}" if is_down else f"It answers again, and was {change.before}."
        )
        for service in load_documents(connection, Stored.SERVICE, [change.service_id]):
            found = {"term": change.kind, "terms": [], "sentence": sentence, "start": 0, "end": 0}
            yield service, catch_in(service, About.DOWN if is_down else About.RECOVERED, **found)


def _raise(connection: Connection, watch_id: int, caught: Iterable[Catch], looked_back: bool = False) -> None:
    append(connection, alerts, [{"watch_id": watch_id, "looked_back": looked_back, **dict(each)} for each in caught])
