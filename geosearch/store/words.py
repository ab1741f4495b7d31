"""The words by which a layer is found, as a tsvector.

They are made here because PostgreSQL's own parser keeps a Chinese sentence or `topp.states` whole.
"""

from geosearch.ogc.records import Layer, Service
from geosearch.text.tokens import index_tokens

# Of each field. It keeps a vector well within PostgreSQL's 1 MB.
_MAX_CHARACTERS = 10_000


def service_words(service: Service) -> set[str]:
    return _words(service.title, *service.keywords)


def layer_words(layer: Layer, of_service: set[str]) -> str:
    """Weigh each word by the best field that has it: title or name, keywords, abstract, then the service's own."""
    fields = {
        "D": of_service,
        "C": _words(layer.abstract),
        "B": _words(*layer.keywords),
        "A": _words(layer.title, layer.name),
    }
    weights = {word: weight for weight, words in fields.items() for word in words}
    return " ".join(f"'{word}':1{weight}" for word, weight in weights.items())


def _words(*texts: str | None) -> set[str]:
    return index_tokens(" ".join(filter(None, texts))[:_MAX_CHARACTERS])
