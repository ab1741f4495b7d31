import click

from geosearch.cli.commands import options
from geosearch.cli.commands.lazy import Group

section = Group("Run")


@section.command(runs="serving.demo", short_help="Crawl a bundled sample web and serve the result.")
@options.port
def demo() -> None:
    """Crawl a small bundled web of sample services, and serve the result.

    It needs no internet, and keeps its data in a folder of its own, which goes when it ends.
    """


@section.command(runs="serving.serve", short_help="Run the web page, the API, a worker and the schedules.")
@click.argument("seeds", nargs=-1, metavar="[SEED]...")
@click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on.")
@options.port
@click.option("--no-worker", is_flag=True, help="Only answer requests, and leave crawling to `geosearch worker`.")
@options.fetching
def serve() -> None:
    """Run the web page, the API, a worker and the schedules. Seeds start a new crawl."""


@section.command(runs="serving.worker", short_help="Run one more worker on the same database.")
def worker() -> None:
    """Run one more worker on the same database. Each crawl keeps the delay and networks that it was started with."""
