"""Finds literal pieces of text: Wu-Manber proposes places in the skeleton, and the text as written confirms them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from geosearch.matching import hanzi
from geosearch.matching.aligning import SPELLING, Spellings, confirm
from geosearch.matching.alphabet import SPACED, UNSPACED, alphabet, code_points, packed
from geosearch.matching.compiling import collect
from geosearch.matching.judging import is_meant
from geosearch.matching.signs import DISGUISED, HOMOPHONE, NAMED, REFUSED, SYMBOLS
from geosearch.matching.skeleton import key_table, skeleton
from geosearch.matching.spelling import spellings
from geosearch.matching.terms import Piece, letters_of
from geosearch.matching.wu_manber import WuManber


class PieceFinder:
    def __init__(self, pieces: Sequence[Piece], disguises: bool) -> None:
        self._alphabet = alphabet()
        ways = [spellings(piece.text, with_plurals=not piece.open_end) for piece in pieces]
        self._folded = [way[0] for way in ways]
        self._own_signs = _own_signs(pieces)
        self._disguises = disguises

        by_sound = disguises and bool((self._alphabet.traits[code_points("".join(self._folded))] & UNSPACED).any())
        self._keys = key_table(by_sound)
        self._lookalikes = hanzi.lookalikes() if by_sound else hanzi.NO_LOOKALIKES

        spelt = list(chain.from_iterable(ways))
        by_pattern = defaultdict(list)
        for number, letters in enumerate(map(letters_of, spelt)):
            for pattern in hanzi.openings(letters) if by_sound else [letters]:
                by_pattern[pattern].append(number)
        self._patterns = WuManber(list(by_pattern))
        self._spellings = Spellings(
            codes=code_points("".join(spelt)),
            records=_records(pieces, ways)[list(chain.from_iterable(by_pattern.values()))],
            first=np.cumsum([0, *map(len, by_pattern.values())], dtype=np.int64),
            refused=REFUSED | (0 if disguises else SYMBOLS) | (0 if by_sound else HOMOPHONE),
        )

    def find(self, text: str) -> NDArray[np.int32]:
        """Return rows of piece, start, end and named signs, in order of start and then of piece."""
        codes = code_points(text)
        letters, places = skeleton(codes, self._keys)
        candidates = self._patterns.search(letters)
        fill = partial(confirm, codes, places, candidates, self._spellings, self._alphabet, self._lookalikes)
        rows = collect(fill, columns=4, guess=len(candidates) + 16)
        if self._disguises:
            rows = self._judged(text, rows)
        if len(rows) > 1:
            rows = self._in_order(rows)
        rows[:, 3] &= NAMED & ~self._own_signs[rows[:, 0]]
        return rows

    def _judged(self, text: str, rows: NDArray[np.int32]) -> NDArray[np.int32]:
        keep = rows[:, 3] & DISGUISED == 0
        suspects = np.flatnonzero(~keep)
        suspects = suspects[rows[suspects, 1].argsort()]
        # 米良食 is 粮食 split, so its last two characters are not a homophone as well.
        taken = set()
        for row, (piece, start, end, signs) in zip(suspects.tolist(), rows[suspects].tolist(), strict=True):
            if (piece, end) not in taken and is_meant(self._folded[piece], text, start, end, signs):
                taken.add((piece, end))
                keep[row] = True
        return rows.compress(keep, axis=0)

    def _in_order(self, rows: NDArray[np.int32]) -> NDArray[np.int32]:
        """Where two spellings of a piece start together, the last that was found is the longer, and stays."""
        keys = rows[:, 1].astype(np.int64) * len(self._folded) + rows[:, 0]
        order = keys.argsort(kind="stable")
        keys = keys[order]
        is_last = np.ones(len(keys), np.bool_)
        is_last[:-1] = keys[:-1] != keys[1:]
        return rows.take(order[is_last], axis=0)


def _records(pieces: Sequence[Piece], ways: list[list[str]]) -> NDArray[np.void]:
    spelt = list(chain.from_iterable(ways))
    codes, bounds = packed(spelt)
    is_spaced = alphabet().traits[codes] & SPACED != 0
    owners = np.repeat(np.arange(len(pieces)), np.array(list(map(len, ways)), np.int64))
    records = np.zeros(len(spelt), SPELLING)
    records["start"], records["end"], records["piece"] = bounds[:-1], bounds[1:], owners
    records["lead"] = [way.replace(" ", "").index(letters_of(way)[0]) for way in spelt]
    records["word_start"] = is_spaced[bounds[:-1]] & np.array([not piece.open_start for piece in pieces], bool)[owners]
    records["word_end"] = is_spaced[bounds[1:] - 1] & np.array([not piece.open_end for piece in pieces], bool)[owners]
    return records


def _own_signs(pieces: Sequence[Piece]) -> NDArray[np.int32]:
    """Traditional characters in the text are nothing to remark on if the term has them too."""
    codes, bounds = packed([piece.text for piece in pieces])
    return np.bitwise_or.reduceat(alphabet().traits[codes], bounds[:-1]).astype(np.int32) & NAMED & ~DISGUISED
