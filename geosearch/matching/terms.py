from collections.abc import Sequence

from geosearch.errors import GeosearchError


def check_terms(terms: Sequence[str], most: int = 200_000) -> None:
    if len(terms) > most:
        raise GeosearchError(f"{len(terms):,} terms are over the limit of {most:,}; split the list")
    for term in terms:
        if len(term) > 200 or not any(map(str.isalnum, term)):
            raise GeosearchError(f"the term {term[:30]!r} is too long or has nothing to match")
