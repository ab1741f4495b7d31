"""Groups new articles with one another, and with the topics of their days."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from geosearch.monitor.analysis.profiles import Profile, unit
from geosearch.monitor.areas import regions_of
from geosearch.text.places import place_by_id

# An event that has not been written about for this long is over.
QUIET_DAYS = 5

_LEAST_SIMILARITY = 0.42
_SHARE_OF_CONCEPTS = 0.35
# Much the same is written about a drought wherever it is.
_SAME_PLACE, _MAYBE_SAME_PLACE, _OTHER_PLACE = 1, 0.8, 0.4
_TOPICS_TRIED = 3
_FEATURES = 2**22
_PACKED = np.dtype([("feature", "<i4"), ("weight", "<f4")])


class Item(NamedTuple):
    """An article or a topic, as it is compared."""

    vector: bytes
    first_on: date
    last_on: date
    places: Sequence[str]

    @classmethod
    def of(cls, profile: Profile, first_on: date, last_on: date) -> Self:
        words = {word: weight * (1 - _SHARE_OF_CONCEPTS) ** 0.5 for word, weight in unit(profile.words).items()}
        concepts = {f"#{id}": weight * _SHARE_OF_CONCEPTS**0.5 for id, weight in unit(profile.concepts).items()}
        pairs = [(crc32(key.encode()) % _FEATURES, weight) for key, weight in unit(words | concepts).items()]
        return cls(np.array(pairs, _PACKED).tobytes(), first_on, last_on, profile.usual(profile.places))


def cluster(new: Sequence[Item], topics: Sequence[Item]) -> list[tuple[list[int], list[int]]]:
    """Return each group's indexes among the new, and among the topics. New articles may show two topics to be one."""
    from sklearn.cluster import AgglomerativeClustering

    near: list[int] = []
    if topics:
        similar = _similarities(new, topics)
        best = np.argsort(-similar, axis=1)[:, :_TOPICS_TRIED]
        near = np.unique(best[np.take_along_axis(similar, best, axis=1) >= _LEAST_SIMILARITY]).tolist()
    items = [*new, *(topics[index] for index in near)]
    if len(items) == 1:
        return [([0], [])]
    clustering = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=1 - _LEAST_SIMILARITY
    )
    groups: defaultdict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for index, label in enumerate(clustering.fit_predict(1 - _similarities(items, items))):
        if index < len(new):
            groups[label][0].append(index)
        else:
            groups[label][1].append(near[index - len(new)])
    return [group for group in groups.values() if group[0]]


def _similarities(these: Sequence[Item], those: Sequence[Item]) -> NDArray[np.float64]:
    vectors = _matrix([*these, *those])
    cosines = (vectors[: len(these)] @ vectors[len(these) :].T).toarray()
    (first, last), (other_first, other_last) = (
        np.array([(item.first_on.toordinal(), item.last_on.toordinal()) for item in items]).T
        for items in (these, those)
    )
    close_in_time = (first[:, None] - other_last <= QUIET_DAYS) & (other_first - last[:, None] <= QUIET_DAYS)
    similar: NDArray[np.float64] = cosines * close_in_time
    # Places only lower it, and few pairs come this far.
    for this, that in zip(*np.nonzero(similar > _LEAST_SIMILARITY / 2), strict=True):
        similar[this, that] *= _by_place(tuple(these[this].places), tuple(those[that].places))
    return similar


def _matrix(items: Sequence[Item]) -> Any:
    from scipy.sparse import csr_array

    pairs = np.frombuffer(b"".join(item.vector for item in items), _PACKED)
    features, columns = np.unique(pairs["feature"], return_inverse=True)
    starts = np.cumsum([0, *(len(item.vector) // _PACKED.itemsize for item in items)])
    return csr_array((pairs["weight"].astype(float), columns, starts), shape=(len(items), len(features) + 1))


def _by_place(these: tuple[str, ...], those: tuple[str, ...]) -> float:
    (our_zones, our_regions), (their_zones, their_regions) = _zones(these), _zones(those)
    if our_zones & their_zones:
        return _SAME_PLACE
    unplaced = not these or not those
    return _MAYBE_SAME_PLACE if unplaced or our_zones & their_regions or their_zones & our_regions else _OTHER_PLACE


@lru_cache(maxsize=10_000)
def _zones(places: tuple[str, ...]) -> tuple[set[str], set[str]]:
    """Return their provinces, or the countries of which no part is named; and all that they are or lie in."""
    regions = regions_of(places)
    kinds = {id: place.kind for id in regions if (place := place_by_id(id))}
    provinces = {id for id, kind in kinds.items() if kind == "region"}
    return provinces | {id for id, kind in kinds.items() if kind == "country"} - set(regions_of(provinces)), set(
        regions
    )
