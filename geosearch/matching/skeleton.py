"""A text's skeleton is its letters alone, folded. Most ways to write a term give the same one, so that is searched."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from geosearch.matching.alphabet import CODE_POINTS, LETTER, LONGEST_EXPANSION, Codes, alphabet
from geosearch.matching.compiling import compiled
from geosearch.matching.hanzi import lookalikes


@cache
def key_table(by_sound: bool) -> Codes:
    """What stands for each character in a skeleton, or 0 for nothing. By sound, a Chinese one is its usual reading."""
    traits, folded, _ = alphabet()
    keys = np.where(traits & LETTER, folded, 0)
    if by_sound:
        sounds = lookalikes().readings[:, 0].take(keys, mode="clip")
        keys = np.where(sounds, sounds, keys)
    return keys


def skeleton(text: Codes, keys: Codes) -> tuple[Codes, NDArray[np.int32]]:
    """Return the skeleton, and for each of its letters the place in the text that it comes from."""
    room = np.empty((2, len(text) * LONGEST_EXPANSION), np.uint32)
    letters, places = room[0], room[1].view(np.int32)
    count = _strip(text, keys, alphabet().expansions, letters, places)
    return letters[:count], places[:count]


@compiled
def _strip(text: Codes, keys: Codes, expansions: Codes, letters: Codes, places: NDArray[np.int32]) -> int:
    count = 0
    following = keys[text[0]] if len(text) else 0
    for place in range(len(text)):
        # Read one ahead, or the look-up would wait to learn where the last letter was written.
        key, following = following, keys[text[np.uint64(min(place + 1, len(text) - 1))]]
        # Writing always and counting only letters is much quicker than a branch that follows the spaces of prose.
        if key < CODE_POINTS:
            letters[np.uint64(count)], places[np.uint64(count)] = key, place
            count += key != 0
        else:
            for i in range(LONGEST_EXPANSION):
                letters[count], places[count] = expansions[key - CODE_POINTS, i], place
                count += letters[count] != 0
    return count
