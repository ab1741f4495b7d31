"""Commands that import their work only when they run."""

import gc
import re
import signal
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

import click

# What Python makes of bytes that are not in the system's encoding.
UNDECODED = re.compile(r"[\ud800-\udfff]")
NOT_TEXT = "it is not UTF-8; set the terminal or script to UTF-8"


class Command(click.Command):
    def __init__(self, *args: Any, runs: str, **kwargs: Any) -> None:
        """`runs` is a function of `geosearch.cli`, such as "crawling.crawl". It gets the parameters by name."""
        super().__init__(*args, **kwargs)
        self._runs = runs

    def work(self) -> Callable[..., None]:
        module, function = self._runs.split(".")
        found: Callable[..., None] = resolve_name(f"geosearch.cli.{module}:{function}")
        return found

    def invoke(self, ctx: click.Context) -> None:
        self._require_text(ctx)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        # Links and layers are many and short-lived, and seldom form cycles.
        gc.set_threshold(20_000)
        from geosearch.cli.logs import start_logging

        start_logging()
        ctx.invoke(self.work(), **ctx.params)

    def _require_text(self, ctx: click.Context) -> None:
        """The name of a file may be any bytes, but words must be text."""
        for param in self.params:
            if param.type is click.STRING and UNDECODED.search("".join(ctx.params[str(param.name)] or "")):
                raise click.BadParameter(NOT_TEXT, ctx, param)


class Group(click.Group):
    command_class = Command
    group_class = type
