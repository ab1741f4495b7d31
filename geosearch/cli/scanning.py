import sys
from pathlib import Path
from typing import BinaryIO

import click
from pydantic import BaseModel

from geosearch.cli import options
from geosearch.cli.output import print_json
from geosearch.matching import Matcher, check_terms
from geosearch.text.terms import read_terms


class Finding(BaseModel):
    source: str
    term: str
    start: int
    end: int
    text: str
    via: tuple[str, ...]


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="FILE...")
@click.option("--terms", "term_file", type=click.File("rb"), required=True, metavar="FILE", help="A term a line.")
@options.as_json
def scan(sources: tuple[str, ...], term_file: BinaryIO, as_json: bool) -> None:
    """Find terms in text files."""
    terms = read_terms(term_file.read())
    check_terms(terms)
    matcher = Matcher(terms)
    for source in sources:
        text = (sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()).decode()
        for hit in matcher.find(text):
            print_json(Finding(source=source, text=text[hit.start : hit.end], **hit._asdict()))
