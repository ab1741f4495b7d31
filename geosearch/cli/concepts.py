import click
from pydantic import RootModel

from geosearch.cli import options
from geosearch.cli.output import print_records, tell
from geosearch.settings import load_settings
from geosearch.store.database import open_database
from geosearch.store.tagging import retag_some
from geosearch.vocabulary import Concept, active_vocabulary


@click.group()
def concept() -> None:
    """Look up the vocabulary, and apply your changes to it."""


@concept.command("list")
@click.argument("name", required=False)
@options.as_json
def list_concepts(name: str | None, as_json: bool) -> None:
    """List the concepts, or those that a name or a category stands for."""
    vocabulary = active_vocabulary()
    ids = sorted(vocabulary.expand(name) if name else vocabulary.concepts)
    records = [RootModel[Concept](vocabulary.concepts[id]) for id in ids]
    print_records(records, lambda record: _describe(record.root), as_json)


@concept.command()
def retag() -> None:
    """Tag what is stored by the vocabulary as it is now. `serve` and `worker` do so when they start."""
    with open_database(load_settings()) as database:
        done = sum(iter(lambda: database.call(retag_some), 0))
    tell(f"Tagged {done:,} services, pages and articles again.")


def _describe(concept: Concept) -> list[str]:
    return [f"{concept.id:<32} {concept.category:<11} {' · '.join(map(concept.label, concept.names))}"]
