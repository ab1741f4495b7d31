"""The command line. Each command's module is imported only when it runs, so that `--help` is quick."""

import gc
import signal
from importlib import import_module
from typing import Any

import click

from geosearch import __version__
from geosearch.errors import GeosearchError

_COMMANDS = {
    "demo": ("serving", "Crawl a bundled sample web and serve the result."),
    "crawl": ("crawling", "Walk the web from seeds and store the services found."),
    "search": ("searching", "Find stored layers by words and place."),
    "check": ("checking", "Check the stored services, or any addresses, and say what changed."),
    "seed": ("steering", "List, add and remove the seeds that are crawled again each week."),
    "block": ("steering", "Keep away from a host, and leave it out of results."),
    "watch": ("watching", "List, add, change and remove standing watches."),
    "alerts": ("watching", "Print what the watches have caught."),
    "source": ("collecting", "List, add and remove news sources."),
    "collect": ("collecting", "Collect what is new from every source."),
    "facts": ("analysing", "Print the crop figures that stored texts state."),
    "topics": ("analysing", "Print the events that are written about."),
    "trends": ("analysing", "Count articles over time, with early warnings."),
    "concept": ("concepts", "Look up the agricultural vocabulary."),
    "serve": ("serving", "Run the web page, the API, a worker and the schedules."),
    "worker": ("serving", "Run one more worker on the same database."),
    "inspect": ("inspecting", "Say what a file or an address is, with no database."),
    "scan": ("scanning", "Find terms in files, however disguised, with no database."),
    "extract": ("extracting", "Read the text and crop figures out of files, with no database."),
    "vegetation": ("vegetation", "Measure vegetation cover and its patches over the years."),
    "export": ("dumping", "Write every service as a line of JSON."),
    "import": ("dumping", "Load services from an export."),
    "backup": ("backing_up", "Write all that is stored to one file."),
    "restore": ("backing_up", "Load a backup."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in _COMMANDS:
            return None
        members = vars(import_module(f"{__name__}.{_COMMANDS[name][0]}")).values()
        return next(member for member in members if isinstance(member, click.Command) and member.name == name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GeosearchError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            raise click.ClickException(f"{error.filename or 'input or output'}: {error.strerror or error}") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__)
def main() -> None:
    """A search engine for OGC map services.

    Data is kept in the folder GEOSEARCH_HOME, or on the PostGIS server at GEOSEARCH_DATABASE_URL.
    """
    import_module(f"{__name__}.logs").start_logging()
    # Links and layers are many and short-lived, and seldom form cycles.
    gc.set_threshold(20_000)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
