"""Takes back what `export` wrote: a service a line, in JSON."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection, text

from geosearch.ogc.addresses import capabilities_request
from geosearch.store.database import Database
from geosearch.store.records import ServiceRecord
from geosearch.store.saving import Finding, save_services
from geosearch.text.urls import absolute

_ROWS_PER_TRANSACTION = 5000
_WORTH_TIDYING = 10_000


class Imported(BaseModel):
    services: int = 0
    layers: int = 0
    bad_lines: int = 0


def import_services(database: Database, lines: Iterable[bytes], complain: Callable[[int, str], None]) -> Imported:
    """Save every good line, and complain of each bad one by its number."""
    imported = Imported()
    # One batch is written while the next is read.
    with ThreadPoolExecutor(1) as writer:
        written: Future[None] | None = None
        for batch in _batches(_findings(lines, imported, complain)):
            if written:
                written.result()
            written = writer.submit(database.call, _save, batch)
        if written:
            written.result()
    if imported.layers >= _WORTH_TIDYING:
        with database.engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT").execute(text("VACUUM ANALYZE services, layers"))
    return imported


def _save(connection: Connection, batch: list[Finding]) -> None:
    # Words go into the index much faster in large lots.
    connection.execute(text("SET LOCAL gin_pending_list_limit = '32MB'; SET LOCAL plan_cache_mode = force_custom_plan"))
    save_services(connection, batch)


def _findings(lines: Iterable[bytes], imported: Imported, complain: Callable[[int, str], None]) -> Iterator[Finding]:
    for number, raw in enumerate(lines, 1):
        line = raw.removeprefix(b"\xef\xbb\xbf").strip()
        if not line or line.startswith(b"#"):
            continue
        try:
            finding = _finding(line)
        except ValueError as error:
            complain(number, _problem(error))
            imported.bad_lines += 1
        else:
            imported.services += 1
            imported.layers += len(finding.service.layers)
            yield finding


def _batches(findings: Iterable[Finding]) -> Iterator[list[Finding]]:
    batch, rows = [], 0
    for finding in findings:
        batch.append(finding.prepared())
        rows += 1 + len(finding.service.layers)
        if rows >= _ROWS_PER_TRANSACTION:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch


def _finding(line: bytes) -> Finding:
    record = ServiceRecord.model_validate_json(line)
    if not (url := absolute(record.url)):
        raise ValueError("url: it must be an http or https address")
    request = capabilities_request(record.type, url)
    return Finding(record.as_service(), request, record.found_on, health=record.health, key_withheld=record.needs_key)


def _problem(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    if not first["loc"]:
        return "each line must be one service, as a JSON object in UTF-8"
    return f"{'.'.join(map(str, first['loc']))}: {first['msg'].removeprefix('Value error, ')}"
