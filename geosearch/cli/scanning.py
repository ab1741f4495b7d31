import sys
from pathlib import Path
from typing import BinaryIO

import click
from pydantic import BaseModel

from geosearch.cli import options
from geosearch.cli.output import counted, print_json, print_lines, tell
from geosearch.errors import GeosearchError
from geosearch.matching import Hit, Matcher, check_terms
from geosearch.text.pdf import Problem, is_pdf, read_pdf
from geosearch.text.sentences import sentence_around
from geosearch.text.terms import decode_text, read_terms

_CONTEXT = 30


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
    """Find terms in text files and PDFs, also where they are disguised. A FILE of - is standard input.

    In a term, ? is one character and * is up to ten. It needs no database. The exit status is 1 if a file could not
    be read.
    """
    if "-" in sources and term_file is sys.stdin.buffer:
        raise click.UsageError("the terms and a text can't both come from standard input")
    terms = _terms(term_file)
    matcher = Matcher(terms)
    count, all_read = 0, True
    for source in sources:
        name = click.format_filename(source)
        try:
            text, problem = _text(sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes())
        except (GeosearchError, OSError) as error:
            tell(f"{name}: {getattr(error, 'strerror', error)}")
            all_read = False
            continue
        if problem:
            tell(f"{name}: {problem}")
            all_read = False
        for hit in matcher.find(text):
            count += 1
            if as_json:
                print_json(Finding(source=name, text=text[hit.start : hit.end], **hit._asdict()))
            else:
                print_lines([f"{name}:{_described(hit, text)}"])
    tell(f"{counted(count, 'hit')} for {counted(len(terms), 'term')}")
    if not all_read:
        raise SystemExit(1)


def _text(data: bytes) -> tuple[str, Problem | None]:
    if not is_pdf(data):
        return decode_text(data), None
    pdf = read_pdf(data)
    return pdf.text, pdf.problem


def _terms(file: BinaryIO) -> list[str]:
    name = getattr(file, "name", "-")
    try:
        terms = read_terms(file.read())
        check_terms(terms)
    except GeosearchError as error:
        raise GeosearchError(f"{name}: {error}") from None
    if not terms:
        raise GeosearchError(f"{name}: there are no terms; write one on each line")
    return terms


def _described(hit: Hit, text: str) -> str:
    start, end = sentence_around(text, hit.start, hit.end)
    before, after = text[start : hit.start][-_CONTEXT:], text[hit.end : end][:_CONTEXT]
    via = f" ({', '.join(hit.via)})" if hit.via else ""
    return f"{hit.start}  {hit.term}{via}  {before}[{text[hit.start : hit.end]}]{after}"
