import click

from geosearch.cli.commands import options
from geosearch.cli.commands.lazy import Group

section = Group("Find services")


def _words(context: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> str:
    """Unknown options arrive here so that -word can, and `-h` is no option so that -highway can."""
    if "-h" in words:
        click.echo(context.get_help())
        context.exit()
    for word in words:
        if word.startswith("--"):
            names = [name for option in context.command.params for name in option.opts]
            raise click.NoSuchOption(word.partition("=")[0], possibilities=names, ctx=context)
    return " ".join(words)


@section.command(runs="crawling.crawl", short_help="Walk the web from seeds and store the services found.")
@click.argument("seeds", nargs=-1, metavar="[SEED]...")
@options.crawling
@options.as_json
def crawl() -> None:
    """Walk the web from the seeds, and store the map services found. With no seed, resume the last crawl.

    A seed is the address of a page or of a service.
    """


@section.command(
    runs="searching.search",
    short_help="Find stored layers by words and place.",
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
@click.argument("q", nargs=-1, metavar="[TEXT]", callback=_words)
@click.option("--topic", metavar="CONCEPT", help="A concept of the vocabulary, such as drought, in any language.")
@click.option("--bbox", metavar="W,S,E,N", help="A box in degrees. West > east crosses 180°.")
@click.option("--place", metavar="NAME", help="In place of a box: a country, region or Chinese prefecture.")
@click.option("--relation", metavar="R", help="How a footprint stands to the box: intersects, within or contains.")
@click.option("--type", metavar="TYPES", help="Only these types of service, such as WMS,WMTS.")
@click.option("--health", metavar="STATES", help="Such as fast,slow or all.  [default: all but dead]")
@click.option("--host", metavar="NAME", help="Only services on this host.")
@click.option("--crs", metavar="CRS", help="Only layers that are offered in this CRS, such as EPSG:3857.")
@click.option("--time", metavar="PERIOD", help="A year, date or period that the data touches, such as 2020-03/2021.")
@click.option("--service", metavar="ID", help="Every matching layer of this service, and no other.")
@click.option("--limit", default=20, show_default=True, help="How many layers to print.")
@click.option("--offset", type=click.IntRange(0, 2**31 - 1), default=0, metavar="N", help="How many to skip.")
@click.option("--facets", is_flag=True, help="Also count the matches by type and by health.")
@options.as_csv
@options.as_json
def search() -> None:
    """Find stored layers by words and place, best first.

    Every word must occur. -word leaves out the layers that have it, and '"a phrase"' keeps words together.
    """


@section.command(runs="checking.check", short_help="Check the stored services, or any addresses, and say what changed.")
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option(
    "--urls", "url_file", type=click.File("rb"), metavar="FILE", help="More addresses: a line each, or a CSV."
)
@click.option(
    "--log", type=options.OUTPUT, help="Where addresses' last checks are kept.  [default: in the data folder]"
)
@click.option("--csv", type=options.OUTPUT, help="Also write the results as CSV.")
@click.option("--html", type=options.OUTPUT, help="Also write them as one web page.")
@options.fetching
@options.as_json
def check() -> None:
    """Check the stored services, or just the addresses given, and say what changed since the last check.

    Addresses may also be those of pages and files, and need no database. The exit status is 1 if anything is down.
    """


@section.group(short_help="List, add and remove the seeds that are crawled again each week.")
def seed() -> None:
    """Keep the seeds that the weekly rediscovery starts from. `crawl` adds its own."""


@seed.command("list", runs="steering.list_seeds")
@options.as_json
def list_seeds() -> None:
    """List the seeds."""


@seed.command("add", runs="steering.add_seeds")
@click.argument("addresses", nargs=-1, metavar="[SEED]...")
@options.crawling
@options.as_json
def add_seeds() -> None:
    """Keep seeds for the next rediscovery, without crawling them now."""


@seed.command("remove", runs="steering.remove_seed")
@click.argument("address", metavar="SEED|ID")
def remove_seed() -> None:
    """Forget a seed. What was found from it stays."""


@section.group(short_help="Keep away from a host, and leave it out of results.")
def block() -> None:
    """Keep away from a host and its subdomains, and leave them out of all results."""


@block.command("list", runs="steering.list_blocks")
@options.as_json
def list_blocks() -> None:
    """List the blocked hosts."""


@block.command("add", runs="steering.add_block")
@click.argument("host")
@options.as_json
def add_block() -> None:
    """Block a host. What is stored of it is hidden, not deleted."""


@block.command("remove", runs="steering.remove_block")
@click.argument("host")
def remove_block() -> None:
    """Lift a block."""
