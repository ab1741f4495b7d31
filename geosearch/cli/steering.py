from typing import Any, BinaryIO

import click

from geosearch.cli.commands.options import ALL
from geosearch.cli.inputs import addresses_in
from geosearch.cli.output import print_records, tell
from geosearch.robot import seeds
from geosearch.robot.crawls import Rules
from geosearch.robot.seeds import Seed
from geosearch.settings import StrategyName, load_settings
from geosearch.store import blocks
from geosearch.store.blocks import Block
from geosearch.store.database import call_once


def list_seeds(as_json: bool) -> None:
    print_records(call_once(seeds.list_seeds, ALL, 0).items, _seed_line, as_json, "No seed is stored.")


def add_seeds(
    addresses: tuple[str, ...],
    seed_file: BinaryIO | None,
    strategy: StrategyName | None,
    same_host: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    if not addresses and not seed_file:
        raise click.UsageError("give a seed, such as https://example.org/maps, or --seeds FILE")
    rules = Rules.of(load_settings(**flags), strategy, same_host)
    added = call_once(seeds.add_seeds, [*addresses, *addresses_in(seed_file)], rules)
    print_records(added, _seed_line, as_json)


def remove_seed(address: str) -> None:
    call_once(seeds.remove_seed, address)
    tell("Removed.")


def _seed_line(seed: Seed) -> list[str]:
    crawled = f"crawled {seed.crawled_at:%Y-%m-%d}" if seed.crawled_at else "not yet crawled"
    return [f"{seed.id}  {seed.address}  {crawled}"]


def list_blocks(as_json: bool) -> None:
    print_records(call_once(blocks.list_blocks), _block_line, as_json, "No host is blocked.")


def add_block(host: str, as_json: bool) -> None:
    print_records([call_once(blocks.block, host)], _block_line, as_json)


def remove_block(host: str) -> None:
    call_once(blocks.unblock, host)
    tell("Removed.")


def _block_line(block: Block) -> list[str]:
    return [f"{block.host}  blocked {block.blocked_at:%Y-%m-%d}"]
