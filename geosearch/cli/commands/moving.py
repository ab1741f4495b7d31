from pathlib import Path

import click

from geosearch.cli.commands import options
from geosearch.cli.commands.lazy import Group

section = Group("Move data")


@section.command(runs="dumping.export", short_help="Write every service as a line of JSON.")
@click.option("--json", is_flag=True, expose_value=False, help="Print JSON Lines, as it does anyway.")
def export() -> None:
    """Write every stored service, with its layers, as a line of JSON. Passwords and keys are left out."""


@section.command("import", runs="dumping.import_", short_help="Load services from an export.")
@click.argument("file", type=click.File("rb"))
@options.as_json
def import_() -> None:
    """Load services from FILE, as `export` writes it, or from standard input if FILE is -.

    Bad lines are reported by number, the rest are loaded, and the exit status is then 1.
    """


@section.command(runs="backing_up.backup", short_help="Write all that is stored to one file.")
@click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@options.as_json
def backup() -> None:
    """Write all that is stored to FILE, as it is at one moment. `serve` and workers may keep running.

    FILE holds the passwords and keys in stored addresses, so only you can read it.
    """


@section.command(runs="backing_up.restore", short_help="Load a backup.")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Discard what the database holds.")
@options.as_json
def restore() -> None:
    """Load FILE, as `backup` wrote it in this release or an earlier one. Stop `serve` and every worker first.

    If it fails, the database stays as it was.
    """
