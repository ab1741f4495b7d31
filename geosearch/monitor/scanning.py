"""Holds what is stored against the watches, and passes it on to the analysis, a batch to a transaction.

One scan runs at a time, so alerts are committed in the order of their ids, which receivers count on.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, Row, Text, cast, delete, func, select, text, update

from geosearch.monitor.alerts import About, Catch
from geosearch.monitor.analysis.figures import read_figures
from geosearch.monitor.analysis.intake import analyse
from geosearch.monitor.documents import TABLES, Document, load_documents
from geosearch.monitor.lookout import Lookout, Sighting, catch_in, first_of_each_term
from geosearch.monitor.watches import Criteria
from geosearch.store.bulk import append
from geosearch.store.locks import Lock
from geosearch.store.records import Health
from geosearch.store.tables.health import changes, checks
from geosearch.store.tables.monitoring import alerts, unscanned, watches
from geosearch.store.unscanned import Stored
from geosearch.vocabulary import active_vocabulary

_AT_ONCE = 100

_SEEN = text("SELECT key FROM sightings WHERE watch_id = :watch AND key = ANY(CAST(:keys AS bigint[]))")
_SEE = text("INSERT INTO sightings (watch_id, key) SELECT :watch, unnest(CAST(:keys AS bigint[]))")

# Building one takes seconds for a long list of terms.
_lookouts: dict[int, tuple[tuple[datetime, str], Lookout]] = {}


def scan_some(connection: Connection, *, wait: bool = False) -> bool:
    """Return whether there was anything to do. Without `wait`, another scan under way counts as nothing."""
    lock = func.pg_advisory_xact_lock if wait else func.pg_try_advisory_xact_lock
    if connection.scalar(select(lock(Lock.SCAN, 0))) is False:
        return False
    # Taken before the watches are read: one that is added in between will find these when it looks back.
    batch = connection.execute(select(unscanned).order_by(unscanned.c.id).limit(_AT_ONCE)).all()
    known = select(*watches.c["id", "changed_at", "look_back"]).order_by(watches.c.id)
    # This lock lets a watch be changed meanwhile, but not removed.
    standing = connection.execute(known.with_for_update(read=True, key_share=True)).all()
    for removed in _lookouts.keys() - {watch.id for watch in standing}:
        del _lookouts[removed]
    if behind := next((watch for watch in standing if watch.look_back is not None), None):
        _look_back(connection, behind, _lookout(connection, behind))
    elif batch:
        _scan(connection, batch, {watch.id: _lookout(connection, watch) for watch in standing})
    return bool(behind or batch)


def _lookout(connection: Connection, watch: Row[*tuple[Any, ...]]) -> Lookout:
    vocabulary = active_vocabulary()
    version = watch.changed_at, vocabulary.digest
    if watch.id not in _lookouts or _lookouts[watch.id][0] != version:
        criteria = connection.scalar(select(watches.c.criteria).where(watches.c.id == watch.id))
        _lookouts[watch.id] = version, Lookout(Criteria.model_validate(criteria), vocabulary)
    return _lookouts[watch.id][1]


def _scan(connection: Connection, batch: Sequence[Row[*tuple[Any, ...]]], lookouts: dict[int, Lookout]) -> None:
    connection.execute(delete(unscanned).where(unscanned.c.id.in_([row.id for row in batch])))
    keys: defaultdict[Stored, list[str]] = defaultdict(list)
    for row in batch:
        keys[row.kind].append(row.key)
    if readers := {id: lookout for id, lookout in lookouts.items() if lookout.has_words}:
        for kind in TABLES.keys() & keys.keys():
            documents = load_documents(connection, kind, keys[kind])
            for id, lookout in readers.items():
                _raise(connection, id, _unseen(connection, id, lookout, documents))
    if minders := {id: lookout for id, lookout in lookouts.items() if lookout.outages}:
        for service, outage in _outages(connection, keys[Stored.CHANGE]):
            for id, lookout in minders.items():
                _raise(connection, id, [outage] if lookout.minds(service) else [])
    for kind in (Stored.PAGE, Stored.ARTICLE):
        if keys[kind]:
            read_figures(connection, TABLES[kind], list(map(UUID, keys[kind])))
    for warning in analyse(connection, list(map(UUID, keys[Stored.ARTICLE]))):
        evidence = load_documents(connection, Stored.ARTICLE, [str(article.id) for article in warning.evidence])
        heeding: list[int | None] = [id for id, lookout in lookouts.items() if lookout.heeds(evidence)]
        for heeder in heeding or [None]:
            _raise(connection, heeder, [warning.as_catch()])


def _look_back(connection: Connection, watch: Row[*tuple[Any, ...]], lookout: Lookout) -> None:
    """`look_back` has, for each kind of thing, the last id that has been seen."""
    progress = None
    for kind, table in TABLES.items() if lookout.has_words else ():
        later = select(cast(table.c.id, Text)).order_by(table.c.id).limit(_AT_ONCE)
        if last := watch.look_back.get(kind):
            later = later.where(table.c.id > cast(cast(last, Text), table.c.id.type))
        if keys := connection.scalars(later).all():
            documents = load_documents(connection, kind, keys)
            _raise(connection, watch.id, _unseen(connection, watch.id, lookout, documents), looked_back=True)
            progress = watch.look_back | {kind: keys[-1]}
            break
    # One that was changed meanwhile starts over.
    unchanged = watches.c.id == watch.id, watches.c.changed_at == watch.changed_at
    connection.execute(update(watches).where(*unchanged).values(look_back=progress))


def _unseen(connection: Connection, watch_id: int, lookout: Lookout, documents: Sequence[Document]) -> list[Catch]:
    """Note what is new to the watch, and return what of that is to be told."""
    sightings = [each for document in documents for each in lookout.sightings(document)]
    if not sightings:
        return []
    keys = [key for each in sightings for key in (each.key(), *map(each.key, each.terms))]
    before = set(connection.scalars(_SEEN, {"watch": watch_id, "keys": keys}))
    seen = set(before)
    new: list[Sighting] = []
    for each in sightings:
        if each.key() not in seen and (hits := [hit for hit in each.hits if each.key(hit.term) not in seen]):
            new.append(each._replace(hits=hits))
            seen.update(map(each.key, each.terms))
    told = list(first_of_each_term(new))
    seen.update(each.key() for each, _ in told)
    connection.execute(_SEE, {"watch": watch_id, "keys": list(seen - before)})
    return [each.catch(hit) for each, hit in told]


def _outages(connection: Connection, change_ids: Sequence[str]) -> Iterator[tuple[Document, Catch]]:
    same_check = (checks.c.service_id == changes.c.service_id) & (checks.c.run_id == changes.c.run_id)
    query = (
        select(changes, checks.c.message).outerjoin(checks, same_check).where(changes.c.id.in_(map(int, change_ids)))
    )
    for change in connection.execute(query.order_by(changes.c.id)).all():
        is_down = Health(change.after).is_down
        why = f": {change.message}" if change.message else "."
        sentence = f"It is {change.after}{why}" if is_down else f"It answers again, and was {change.before}."
        for service in load_documents(connection, Stored.SERVICE, [change.service_id]):
            found = {"term": change.kind, "terms": [], "sentence": sentence, "start": 0, "end": 0}
            yield service, catch_in(service, About.DOWN if is_down else About.RECOVERED, **found)


def _raise(connection: Connection, watch_id: int | None, caught: Sequence[Catch], looked_back: bool = False) -> None:
    append(connection, alerts, [{"watch_id": watch_id, "looked_back": looked_back, **dict(each)} for each in caught])
