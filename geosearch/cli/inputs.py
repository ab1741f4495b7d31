"""Files that users hand to commands."""

from typing import BinaryIO

from geosearch.cli.output import tell
from geosearch.errors import GeosearchError
from geosearch.text.lists import read_addresses


def addresses_in(file: BinaryIO) -> list[str]:
    addresses, bad_lines = read_addresses(file.read())
    if not addresses:
        raise GeosearchError(f"{file.name} holds no address; save it as text or CSV, with an address on each line")
    for number in bad_lines:
        tell(f"{file.name}, line {number}: no address, skipped")
    return addresses
