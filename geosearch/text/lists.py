"""Reads a list of addresses as people save one: a line each, or a sheet with a title, a header and other columns."""

import re
from typing import NamedTuple

from geosearch.text.files import cells_of, list_text
from geosearch.text.urls import typed_urls

_MAX_LINE = 100_000


class AddressList(NamedTuple):
    addresses: list[str]
    bad_lines: list[int]


def read_addresses(data: bytes) -> AddressList:
    """Return the addresses as typed, and the numbers of the lines that hold none, a title and header aside."""
    numbered = ((number, line.strip()) for number, line in enumerate(list_text(data).split("\n"), 1))
    uncommented = ((number, line) for number, line in numbered if not line.startswith(("#", "```")))
    lines = {number: line[:_MAX_LINE] for number, line in uncommented if line.strip(',;"\t ')}
    separator = _separator([line for line in lines.values() if "." in line or "://" in line])
    rows = {number: cells_of(line, separator) for number, line in lines.items()}
    columns = {n for cells in rows.values() for n, cell in enumerate(cells) if "://" in cell}
    found = AddressList([], [])
    for number, cells in rows.items():
        # Outside the columns that hold addresses, a word such as roads.zip is no host.
        addresses = _addresses([cell for n, cell in enumerate(cells) if n in columns or not columns or len(cells) == 1])
        found.addresses.extend(addresses)
        if not addresses and (found.addresses or ":/" in lines[number]):
            found.bad_lines.append(number)
    return found


def _separator(lines: list[str]) -> str:
    """Commas and semicolons also occur within addresses: in a query, or before a path parameter."""
    for separator in ";,":
        outside_an_address = re.compile(rf'^[^?]*{separator}(?!\w+=)|{separator}(?:[\s"]|https?:|$)')
        if sum(bool(outside_an_address.search(line)) for line in lines) * 2 > len(lines):
            return separator
    return "\t"


def _addresses(cells: list[str]) -> list[str]:
    words = [word.rstrip(",;") for cell in cells for word in re.split(r"\s+#", cell)[0].split()]
    with_scheme = [word for word in words if "://" in word and typed_urls(word)]
    return with_scheme or [word for word in words if typed_urls(word)][:1]
