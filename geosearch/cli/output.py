"""Results go to standard output, and everything else to standard error."""

import re
import sys
from collections.abc import Iterable

import click
from pydantic import BaseModel

# Titles come from the web, and must not steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def print_json(record: BaseModel) -> None:
    line = _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", record.model_dump_json())
    click.echo(line.encode())


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(_printable(line, sys.stdout.encoding))


def tell(message: str) -> None:
    click.echo(_printable(message, sys.stderr.encoding), err=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def box_text(box: Iterable[float] | None) -> str:
    return ",".join(f"{side:g}" for side in box) if box else "no footprint"


def _printable(text: str, encoding: str) -> str:
    return _CONTROLS.sub(" ", text).encode(encoding, "replace").decode(encoding)
