"""The command line. `commands` declares it, and each module beside that does the work of a few commands."""

from typing import Any

import click

from geosearch import __version__
from geosearch.cli.commands import finding, monitoring, moving, reading, running
from geosearch.cli.mistakes import in_one_line

_SECTIONS = [running.section, finding.section, monitoring.section, reading.section, moving.section]


class _Main(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for section in _SECTIONS:
            with formatter.section(str(section.name)):
                formatter.write_dl(
                    [(name.ljust(width), each.short_help or "") for name, each in section.commands.items()]
                )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with in_one_line():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with in_one_line():
            return super().invoke(ctx)


@click.group(
    cls=_Main,
    commands=[command for section in _SECTIONS for command in section.commands.values()],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__)
def main() -> None:
    """A search engine for OGC map services.

    Data is kept in the folder GEOSEARCH_HOME, or on the PostGIS server at GEOSEARCH_DATABASE_URL.
    """
