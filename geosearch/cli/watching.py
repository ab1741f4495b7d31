from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO

import click

from geosearch.cli import options
from geosearch.cli.output import counted, print_records, tell
from geosearch.errors import GeosearchError
from geosearch.jobs.watching import catch_up
from geosearch.monitor import watches
from geosearch.monitor.alerts import Alert, list_alerts
from geosearch.monitor.watches import Criteria, Watch
from geosearch.settings import Settings, load_settings
from geosearch.store.database import Database, call_once, open_database
from geosearch.text.terms import read_terms

_ALL = 2**31
_SHOWN_TERMS = 6

_criteria = options.together(
    click.option("--terms", "term_file", type=click.File("rb"), metavar="FILE", help="Terms to look for, one a line."),
    click.option("--term", "terms", multiple=True, help="A term to look for. Repeatable."),
    click.option("--concept", "concepts", multiple=True, help="A concept or category of the vocabulary. Repeatable."),
    click.option("--vetoes", "veto_file", type=click.File("rb"), metavar="FILE", help="Terms that veto, one a line."),
    click.option("--veto", multiple=True, metavar="TERM", help="No alert for a sentence or title with it. Repeatable."),
    click.option("--place", metavar="NAME", help="Only layers that touch this place, and texts that name it."),
    click.option("--bbox", metavar="W,S,E,N", help="In place of a place: a box in degrees."),
    click.option("--host", "hosts", multiple=True, help="Only this host and its subdomains. Repeatable."),
    click.option("--warnings/--no-warnings", default=None, help="Tell of every early warning, whatever its concept."),
    click.option("--outages/--no-outages", default=None, help="Tell of services that go down and come back."),
)
_notify = partial(
    click.option, "--notify", multiple=True, metavar="ADDRESS", help="A webhook, or an Apprise address. Repeatable."
)


@click.group()
def watch() -> None:
    """Keep standing watches over layers, pages, news and outages."""


@watch.command("add")
@click.argument("name")
@_criteria
@_notify(envvar="GEOSEARCH_NOTIFY", show_envvar=True)
@options.as_json
def add_watch(name: str, notify: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Add a watch, and look back over what is stored."""
    settings = load_settings()
    criteria = Criteria(**_given(**given)).checked(settings.max_terms)
    _then_look_back(
        settings, lambda database: database.call(watches.add_watch, name, criteria, _filled(notify)), as_json
    )


@watch.command("change")
@click.argument("name")
@_criteria
@_notify()
@options.as_json
def change_watch(name: str, notify: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Replace what is given, and keep the rest. An empty value, as in --place "", clears one."""
    settings, changes, receivers = load_settings(), _given(**given), _filled(notify) if notify else None
    _then_look_back(
        settings,
        lambda database: database.call(watches.change_watch, name, changes, receivers, settings.max_terms),
        as_json,
    )


@watch.command("list")
@options.as_json
def list_watches(as_json: bool) -> None:
    """List the watches."""
    print_records(call_once(watches.list_watches), _describe, as_json, "There is no watch yet.")


@watch.command("remove")
@click.argument("name")
def remove_watch(name: str) -> None:
    """Remove a watch and its alerts."""
    call_once(watches.remove_watch, name)
    tell("Removed.")


@click.command()
@click.option("--watch", "name", metavar="NAME", help="Only of this watch.")
@click.option(
    "--after", type=click.IntRange(0, 2**63 - 1), default=0, metavar="ID", help="Only those with a higher id."
)
@click.option("--limit", type=click.IntRange(1, _ALL), default=_ALL, metavar="N", help="Only the latest N.")
@options.as_json
def alerts(name: str | None, after: int, limit: int, as_json: bool) -> None:
    """Print what the watches have caught, oldest first."""
    found = call_once(list_alerts, name, after, limit, 0).items
    print_records(found[::-1], _alert_lines, as_json, "No alerts.")


def _given(term_file: BinaryIO | None, veto_file: BinaryIO | None, **flags: Any) -> dict[str, Any]:
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    for name, value in given.items():
        given[name] = _filled(value) if isinstance(value, tuple) else None if value == "" else value
    for name, file in (("terms", term_file), ("veto", veto_file)):
        if file:
            try:
                given[name] = [*read_terms(file.read()), *given.get(name, ())]
            except GeosearchError as error:
                raise GeosearchError(f"{file.name}: {error}") from None
    return given


def _filled(values: tuple[str, ...]) -> list[str]:
    return [value.strip() for value in values if value.strip()]


def _then_look_back(settings: Settings, save: Callable[[Database], Watch], as_json: bool) -> None:
    with open_database(settings) as database:
        name = save(database).name
        catch_up(database, settings)
        print_records([database.call(watches.get_watch, name)], _describe, as_json)


def _first_few(terms: list[str], count: int) -> list[str]:
    return [*terms[:_SHOWN_TERMS], f"{count - _SHOWN_TERMS:,} more"] if count > _SHOWN_TERMS else terms


def _describe(watch: Watch) -> list[str]:
    wanted = [
        *watch.concepts,
        *_first_few(watch.terms, watch.term_count),
        *(name for name in ("outages", "warnings") if getattr(watch, name)),
    ]
    where = [each for each in (watch.place, watch.bbox, *watch.hosts) if each]
    lines = [
        f"{watch.name}: {', '.join(wanted)}{''.join(f' in {each}' for each in where)}; {counted(watch.alerts, 'alert')}"
    ]
    if watch.veto:
        lines.append(f"  vetoed by {', '.join(_first_few(watch.veto, len(watch.veto)))}")
    if watch.looking_back:
        lines.append("  is still looking back over what is stored, and sends nothing until it is through")
    for receiver in watch.notify:
        failing = f", which has failed {counted(receiver.failures, 'time')}" if receiver.failures else ""
        lines.append(f"  notifies by {receiver.kind}{failing}; {receiver.unsent:,} unsent")
    return lines


def _alert_lines(alert: Alert) -> list[str]:
    first, *rest = alert.lines()
    return [f"{alert.id}  {alert.raised_at:%Y-%m-%d %H:%M}  {alert.watch or alert.kind}: {first}", *rest]
