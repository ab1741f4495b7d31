from datetime import datetime
from pathlib import Path

import click
from pydantic import BaseModel

from geosearch.cli import options
from geosearch.cli.output import counted, print_json, print_lines
from geosearch.settings import load_settings
from geosearch.store.backup import back_up
from geosearch.store.backup_file import Manifest, checked_archive
from geosearch.store.backup_loading import restore_backup
from geosearch.store.database import open_database


class Summary(BaseModel):
    file: str
    bytes: int
    made_at: datetime
    release: str
    rows: dict[str, int]


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@options.as_json
def backup(file: Path, as_json: bool) -> None:
    """Write all that is stored to FILE, as it is at one moment. `serve` and workers may keep running.

    FILE holds the passwords and keys in stored addresses, so only you can read it.
    """
    if file == Path("-"):
        raise click.BadParameter("a backup can't go to standard output: name a file", param_hint="FILE")
    with open_database(load_settings()) as database:
        manifest = back_up(database, file)
    _report("Saved {contents} to {file}.", file, manifest, as_json)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Discard what the database holds.")
@options.as_json
def restore(file: Path, replace: bool, as_json: bool) -> None:
    """Load FILE, as `backup` wrote it in this release or an earlier one. Stop `serve` and every worker first.

    If it fails, the database stays as it was.
    """
    with checked_archive(file) as (archive, manifest), open_database(load_settings()) as database:
        restore_backup(database, archive, manifest, replace)
    _report("Restored {contents}, as of {made_at:%Y-%m-%d %H:%M} UTC.", file, manifest, as_json)


def _report(sentence: str, file: Path, manifest: Manifest, as_json: bool) -> None:
    name = click.format_filename(file)
    rows = {table: saved.rows for table, saved in manifest.tables.items()}
    if as_json:
        size = file.stat().st_size
        print_json(Summary(file=name, bytes=size, made_at=manifest.made_at, release=manifest.release, rows=rows))
    else:
        services, layers = counted(rows["services"], "service"), counted(rows["layers"], "layer")
        contents = f"{services} with {layers} ({counted(sum(rows.values()), 'row')} in all)"
        print_lines([sentence.format(contents=contents, file=name, made_at=manifest.made_at)])
