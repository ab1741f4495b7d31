"""Options that several commands take."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
port = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="Port to listen on.")


def fetching(command: F) -> F:
    delay = click.option(
        "--delay", type=float, metavar="SECONDS", help="Pause between requests to a host.  [default: 1]"
    )
    networks = click.option(
        "--allow-network", multiple=True, metavar="CIDR", help="A private network that may be reached. Repeatable."
    )
    return delay(networks(command))
