"""Results go to standard output, and everything else to standard error."""

import logging
import re
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Self, TypeVar

import click
from pydantic import BaseModel

# Titles come from the web, and must not steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_FIRST_LOG, _LOG_EVERY = 1, 10

M = TypeVar("M", bound=BaseModel)


def print_json(record: BaseModel) -> None:
    line = _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", record.model_dump_json())
    click.echo(line.encode())


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(_printable(line, sys.stdout.encoding))


def print_record(record: BaseModel, lines: Iterable[str], as_json: bool) -> None:
    if as_json:
        print_json(record)
    else:
        print_lines(lines)


def print_csv(table: bytes | str) -> None:
    click.echo(table, nl=False)


def print_records(
    records: Sequence[M], describe: Callable[[M], Iterable[str]], as_json: bool, if_none: str = ""
) -> None:
    for record in records:
        print_record(record, describe(record), as_json)
    if not records and if_none:
        tell(if_none)


def tell(message: str) -> None:
    logging.getLogger("geosearch").info(_printable(message, sys.stderr.encoding))


class Progress:
    """One line that is rewritten on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._next_log = time.monotonic() + _FIRST_LOG

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._live:
            click.echo("\r\x1b[K", err=True, nl=False)

    def show(self, line: str) -> None:
        if self._live:
            click.echo(f"\r\x1b[K{line}", err=True, nl=False)
        elif time.monotonic() > self._next_log:
            self._next_log = time.monotonic() + _LOG_EVERY
            tell(line)


def require_one_format(csv: bool, as_json: bool) -> None:
    if csv and as_json:
        raise click.UsageError("give either --csv or --json")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def box_text(box: Iterable[float] | None) -> str:
    return ",".join(f"{side:g}" for side in box) if box else "no footprint"


def _printable(text: str, encoding: str) -> str:
    return _CONTROLS.sub(" ", text).encode(encoding, "replace").decode(encoding)
