import datetime
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import click
from pydantic import BaseModel

from geosearch.cli import options
from geosearch.cli.output import counted, print_json, print_lines, tell
from geosearch.errors import GeosearchError
from geosearch.facts import Fact, extract_facts
from geosearch.news import read_article
from geosearch.text.terms import decode_text

_MARKUP = re.compile(rb"<(?:!doctype html|html|head|body|table|article|div|p|h1)[\s>]", re.IGNORECASE)


class Extract(BaseModel):
    source: str
    title: str
    date: datetime.date | None
    text: str
    facts: list[Fact]


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--date",
    "day",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help='The day of publication, which "last year" counts from.  [default: the date that a page gives]',
)
@options.as_json
def extract(sources: tuple[str, ...], day: datetime.datetime | None, as_json: bool) -> None:
    """Read the text and the crop figures out of text, HTML and PDF files. A FILE of - is standard input.

    Output is in tonnes, area in hectares and yield in tonnes a hectare. It needs no database. The exit status is 1 if
    a file could not be read.
    """
    count, all_read = 0, True
    for source in sources:
        name = click.format_filename(source)
        try:
            record = _read(name, sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes(), day)
        except (GeosearchError, OSError) as error:
            tell(f"{name}: {getattr(error, 'strerror', error)}")
            all_read = False
            continue
        count += len(record.facts)
        if as_json:
            print_json(record)
        else:
            print_lines(_described(record))
    tell(counted(count, "figure"))
    if not all_read:
        raise SystemExit(1)


def _read(name: str, data: bytes, published: datetime.datetime | None) -> Extract:
    # Without its zero bytes, markup in UTF-16 looks like any other.
    if data.startswith(b"%PDF-") or _MARKUP.search(data[:4000].replace(b"\0", b"")):
        page = read_article("http://localhost/", data, None)
        if page.problem:
            raise GeosearchError(page.problem)
        title, text, published = page.title, page.text, published or page.published
    else:
        title, text = "", decode_text(data)
    day = published.date() if published else None
    return Extract(source=name, title=title, date=day, text=text, facts=extract_facts(text, title=title, published=day))


def _described(record: Extract) -> Iterator[str]:
    for fact in record.facts:
        amount = f"{fact.value:,.2f}" if fact.measure == "yield" else f"{fact.value:,.0f}"
        note = f" ({fact.qualifier})" if fact.qualifier else ""
        about = f"{fact.region or '-'}  {fact.year or '-'}  {fact.crop} {fact.measure}"
        yield f"{record.source}: {about}  {amount} {fact.unit}{note}"
