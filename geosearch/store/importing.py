"""Takes back what `export` wrote: a service a line, in JSON."""

from collections.abc import Callable, Iterable

from pydantic import BaseModel, ValidationError

from geosearch.ogc.addresses import capabilities_request
from geosearch.store.database import Database
from geosearch.store.records import ServiceRecord
from geosearch.store.saving import Finding, save_services
from geosearch.text.urls import absolute

_LAYERS_PER_TRANSACTION = 5000


class Imported(BaseModel):
    services: int = 0
    layers: int = 0
    bad_lines: int = 0


def import_services(database: Database, lines: Iterable[bytes], complain: Callable[[int, str], None]) -> Imported:
    """Save every good line, and complain of each bad one by its number."""
    imported, saved_layers = Imported(), 0
    batch: list[Finding] = []
    for number, raw in enumerate(lines, 1):
        line = raw.removeprefix(b"\xef\xbb\xbf").strip()
        if not line or line.startswith(b"#"):
            continue
        try:
            batch.append(_finding(line))
        except ValueError as error:
            complain(number, _problem(error))
            imported.bad_lines += 1
            continue
        imported.services += 1
        imported.layers += len(batch[-1].service.layers)
        if len(batch) + imported.layers - saved_layers >= _LAYERS_PER_TRANSACTION:
            database.call(save_services, batch)
            batch, saved_layers = [], imported.layers
    database.call(save_services, batch)
    return imported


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
