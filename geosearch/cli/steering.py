from typing import Any, BinaryIO

import click

from geosearch.cli import options
from geosearch.cli.inputs import addresses_in
from geosearch.cli.output import print_records, tell
from geosearch.robot import seeds
from geosearch.robot.crawls import Rules
from geosearch.robot.seeds import Seed
from geosearch.settings import StrategyName, load_settings
from geosearch.store import blocks
from geosearch.store.blocks import Block
from geosearch.store.database import call_once

_ALL = 2**31


@click.group()
def seed() -> None:
    """Keep the seeds that the weekly rediscovery starts from. `crawl` adds its own."""


@seed.command("list")
@options.as_json
def list_seeds(as_json: bool) -> None:
    """List the seeds."""
    print_records(call_once(seeds.list_seeds, _ALL, 0).items, _seed_line, as_json, "No seed is stored.")


@seed.command("add")
@click.argument("addresses", nargs=-1, metavar="[SEED]...")
@options.crawling
@options.as_json
def add_seeds(
    addresses: tuple[str, ...],
    seed_file: BinaryIO | None,
    strategy: StrategyName | None,
    same_host: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Keep seeds for the next rediscovery, without crawling them now."""
    if not addresses and not seed_file:
        raise click.UsageError("give a seed, such as https://example.org/maps, or --seeds FILE")
    rules = Rules.of(load_settings(**flags), strategy, same_host)
    added = call_once(seeds.add_seeds, [*addresses, *(addresses_in(seed_file) if seed_file else ())], rules)
    print_records(added, _seed_line, as_json)


@seed.command("remove")
@click.argument("address", metavar="SEED|ID")
def remove_seed(address: str) -> None:
    """Forget a seed. What was found from it stays."""
    call_once(seeds.remove_seed, address)
    tell("Removed.")


def _seed_line(seed: Seed) -> list[str]:
    crawled = f"crawled {seed.crawled_at:%Y-%m-%d}" if seed.crawled_at else "not yet crawled"
    return [f"{seed.id}  {seed.address}  {crawled}"]


@click.group()
def block() -> None:
    """Keep away from a host and its subdomains, and leave them out of all results."""


@block.command("list")
@options.as_json
def list_blocks(as_json: bool) -> None:
    """List the blocked hosts."""
    print_records(call_once(blocks.list_blocks), _block_line, as_json, "No host is blocked.")


@block.command("add")
@click.argument("host")
@options.as_json
def add_block(host: str, as_json: bool) -> None:
    """Block a host. What is stored of it is hidden, not deleted."""
    print_records([call_once(blocks.block, host)], _block_line, as_json)


@block.command("remove")
@click.argument("host")
def remove_block(host: str) -> None:
    """Lift a block."""
    call_once(blocks.unblock, host)
    tell("Removed.")


def _block_line(block: Block) -> list[str]:
    return [f"{block.host}  blocked {block.blocked_at:%Y-%m-%d}"]
