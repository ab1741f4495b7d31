"""A service's id follows from its address, so one that moves gets another. Its history goes with it."""

from dataclasses import replace

from sqlalchemy import Connection, delete, func, select, update

from geosearch.store.changes import Change, Kind, record_changes
from geosearch.store.saving import Finding, changes_in_layers, save_services
from geosearch.store.tables.health import changes, check_days, checks, due_checks
from geosearch.store.tables.index import services


def move_service(connection: Connection, old_id: str, finding: Finding) -> None:
    old = connection.execute(select(services).where(services.c.id == old_id).with_for_update()).first()
    if not old:
        return
    known = connection.scalar(select(services.c.id).where(services.c.id == finding.id))
    in_layers = changes_in_layers(connection, old_id, finding.service)
    save_services(connection, [replace(finding, found_on=old.found_on)])
    new_url = connection.scalar(select(services.c.url).where(services.c.id == finding.id))
    moved = Change(kind=Kind.MOVED, before=old.url, after=new_url)
    record_changes(connection, {finding.id: [*in_layers, moved]}, finding.run_id)

    inherited = {} if known else {name: old._asdict()[name] for name in ("health", "down_since", "crawl_id", "notes")}
    connection.execute(
        update(services)
        .where(services.c.id == finding.id)
        .values(
            first_seen=func.least(services.c.first_seen, old.first_seen),
            former_ids=services.c.former_ids.concat([*old.former_ids, old_id]),
            **inherited,
        )
    )
    for table, key in ((checks, None), (changes, None), (check_days, "day"), (due_checks, "run_id")):
        # Where the new address was known already, its own rows stand.
        free = [table.c[key].not_in(select(table.c[key]).where(table.c.service_id == finding.id))] if key else []
        connection.execute(update(table).where(table.c.service_id == old_id, *free).values(service_id=finding.id))
    connection.execute(delete(services).where(services.c.id == old_id))
