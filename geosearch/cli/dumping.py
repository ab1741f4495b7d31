from typing import BinaryIO

import click

from geosearch.cli import options
from geosearch.cli.output import counted, print_json, print_lines, tell
from geosearch.jobs.watching import catch_up
from geosearch.settings import load_settings
from geosearch.store.database import open_database
from geosearch.store.importing import import_services
from geosearch.store.services import all_services


@click.command()
@click.option("--json", is_flag=True, expose_value=False, help="Print JSON Lines, as it does anyway.")
def export() -> None:
    """Write every stored service, with its layers, as a line of JSON. Passwords and keys are left out."""
    with open_database(load_settings()) as database, database.snapshot() as connection:
        for service in all_services(connection):
            print_json(service)


@click.command("import")
@click.argument("file", type=click.File("rb"))
@options.as_json
def import_(file: BinaryIO, as_json: bool) -> None:
    """Load services from FILE, as `export` writes it, or from standard input if FILE is -.

    Bad lines are reported by number, the rest are loaded, and the exit status is then 1.
    """

    def complain(number: int, problem: str) -> None:
        tell(f"Skipped line {number}: {problem}")

    settings = load_settings()
    with open_database(settings) as database:
        imported = import_services(database, file, complain)
        catch_up(database, settings)
    if as_json:
        print_json(imported)
    else:
        skipped = f"; skipped {counted(imported.bad_lines, 'bad line')}" if imported.bad_lines else ""
        print_lines(
            [f"Imported {counted(imported.services, 'service')} with {counted(imported.layers, 'layer')}{skipped}."]
        )
    if imported.bad_lines:
        raise SystemExit(1)
