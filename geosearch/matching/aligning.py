"""Lays a spelling over the text where their skeletons meet, to see whether it is there, how far it goes, and how."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geosearch.matching.alphabet import (
    BLANK,
    CODE_POINTS,
    DIGIT,
    HYPHEN,
    INVISIBLE,
    LETTER,
    LINE_BREAK,
    LONGEST_EXPANSION,
    MARK,
    PUNCTUATION,
    SPACED,
    SYMBOL,
    TRADITIONAL,
    UNSPACED,
    WIDE,
    Alphabet,
    Codes,
)
from geosearch.matching.compiling import compiled
from geosearch.matching.hanzi import MOST_PARTS, MOST_READINGS, Lookalikes
from geosearch.matching.signs import APART, CUT, HOMOPHONE, PAUSE, REFUSED, SPLIT, SYMBOLS, UNLIKE

_MOST_SYMBOLS = 12
_SPACE, _CR, _LF = map(ord, " \r\n")
_NOWHERE = -1

SPELLING = np.dtype(
    [
        ("start", np.int32),  # in Spellings.codes
        ("end", np.int32),
        ("lead", np.int32),  # symbols before its first letter
        ("piece", np.int32),
        ("word_start", np.bool_),
        ("word_end", np.bool_),
    ],
    align=True,
)


class Spellings(NamedTuple):
    codes: Codes
    records: NDArray[np.void]
    # The spellings that may begin with pattern p are the records from first[p] up to first[p + 1].
    first: NDArray[np.int64]
    refused: int


@compiled
def confirm(
    text: Codes,
    places: NDArray[np.int32],
    candidates: NDArray[np.int32],
    spellings: Spellings,
    alphabet: Alphabet,
    lookalikes: Lookalikes,
    found: NDArray[np.int32],
) -> int:
    """Write the piece, start, end and signs of each spelling that is there, and return how many are."""
    count = 0
    for i in range(len(candidates)):
        pattern, place = candidates[i, 0], places[candidates[i, 1]]
        inside_word = _has_letter(text, place - 1, -1, alphabet)
        for number in range(spellings.first[pattern], spellings.first[pattern + 1]):
            record = spellings.records[number]
            if record["word_start"] and inside_word:
                continue
            start = _before_symbols(text, place, record["lead"], alphabet) if record["lead"] else place
            if start == _NOWHERE:
                continue
            spelling = spellings.codes[record["start"] : record["end"]]
            end, signs = _align(text, start, spelling, spellings.refused, alphabet, lookalikes)
            if end == _NOWHERE or (record["word_end"] and _has_letter(text, end, 1, alphabet)):
                continue
            if count < len(found):
                found[count, 0], found[count, 1], found[count, 2], found[count, 3] = record["piece"], start, end, signs
            count += 1
    return count


@compiled
def _align(
    text: Codes, at: int, spelling: Codes, refused: int, alphabet: Alphabet, lookalikes: Lookalikes
) -> tuple[int, int]:
    """Return where the spelling ends in the text, and its signs."""
    traits = alphabet.traits
    signs = done = swapped = 0
    while done < len(spelling):
        has_space = spelling[done] == _SPACE
        wanted = spelling[done + has_space]
        if done and at < len(text) and (has_space or not traits[text[at]] & LETTER):
            at, gap = _skip_gap(text, at, wanted, alphabet)
            signs |= _gap_signs(gap, traits[spelling[done - 1]] & traits[wanted], has_space)
        done += has_space
        if at == len(text) or signs & refused:
            return _NOWHERE, 0

        written = alphabet.folded[text[at]]
        signs |= traits[text[at]] & (TRADITIONAL | WIDE)
        if written == wanted:
            at, done = at + 1, done + 1
        elif written >= CODE_POINTS:
            at, done = at + 1, _after_expansion(spelling, done, alphabet.expansions[written - CODE_POINTS])
            if done == _NOWHERE:
                return _NOWHERE, 0
        elif refused & HOMOPHONE:
            return _NOWHERE, 0
        else:
            end, split_signs = _after_split(text, at, wanted, alphabet, lookalikes)
            if end != _NOWHERE:
                at, done, signs = end, done + 1, signs | split_signs
            elif _sound_alike(written, wanted, lookalikes):
                at, done, signs, swapped = at + 1, done + 1, signs | HOMOPHONE, swapped + 1
            else:
                return _NOWHERE, 0

    while at < len(text) and traits[text[at]] & MARK:
        at += 1
    if swapped == len(spelling):
        # One or two syllables alone are far too common to mean anything.
        return (at, signs | UNLIKE) if swapped > 2 else (_NOWHERE, 0)
    return at, signs


@compiled
def _before_symbols(text: Codes, at: int, count: int, alphabet: Alphabet) -> int:
    while count and at and not alphabet.traits[text[at - 1]] & LETTER:
        at -= 1
        count -= alphabet.traits[text[at]] & SYMBOL != 0
    return _NOWHERE if count else at


@compiled
def _skip_gap(text: Codes, at: int, wanted: int, alphabet: Alphabet) -> tuple[int, int]:
    """Go on to the next letter, or to the symbol that is wanted. Return its place and the traits of what was passed."""
    gap = symbols = lines = 0
    while at < len(text) and not alphabet.traits[text[at]] & LETTER and alphabet.folded[text[at]] != wanted:
        traits = alphabet.traits[text[at]]
        symbols += traits & (SYMBOL | HYPHEN) != 0
        lines += traits & LINE_BREAK != 0 and not (text[at] == _LF and text[at - 1] == _CR)
        if symbols > _MOST_SYMBOLS or lines > 1:
            return len(text), gap
        at, gap = at + 1, gap | traits
    return at, gap


@compiled
def _gap_signs(gap: int, sides: int, has_space: bool) -> int:
    """Say what a gap in the text means. `sides` are the traits that the characters on both its sides share."""
    if not gap & (BLANK | HYPHEN | SYMBOL):
        return REFUSED if has_space and sides & DIGIT else gap & INVISIBLE
    # Writers differ on spaces beside a symbol, and between Chinese and Latin.
    space_is_usual = has_space or not sides & LETTER
    if space_is_usual and not gap & SYMBOL:
        return gap & INVISIBLE
    if sides & DIGIT:
        return REFUSED
    hyphenated = gap & HYPHEN and gap & LINE_BREAK
    if gap & PUNCTUATION or (gap & BLANK and not space_is_usual and not hyphenated):
        return SYMBOLS | (CUT if sides & SPACED else APART) | (PAUSE if gap & PUNCTUATION else 0)
    return SYMBOLS


@compiled
def _after_expansion(spelling: Codes, done: int, letters: Codes) -> int:
    for i in range(LONGEST_EXPANSION):
        if letters[i]:
            if done == len(spelling) or spelling[done] != letters[i]:
                return _NOWHERE
            done += 1
    return done


@compiled
def _after_split(text: Codes, start: int, whole: int, alphabet: Alphabet, lookalikes: Lookalikes) -> tuple[int, int]:
    for row in range(lookalikes.first_split[whole], lookalikes.first_split[whole + 1]):
        at, signs = start, SPLIT
        for i in range(MOST_PARTS + 1):
            if i == MOST_PARTS or not lookalikes.splits[row, i]:
                return at, signs
            at, gap = _skip_gap(text, at, lookalikes.splits[row, i], alphabet)
            if at == len(text) or alphabet.folded[text[at]] != lookalikes.splits[row, i]:
                break
            at, signs = at + 1, signs | _gap_signs(gap, UNSPACED, False)
    return _NOWHERE, 0


@compiled
def _sound_alike(one: int, other: int, lookalikes: Lookalikes) -> bool:
    readings = lookalikes.readings
    for i in range(MOST_READINGS):
        for j in range(MOST_READINGS):
            if readings[one, i] and readings[one, i] == readings[other, j]:
                return True
    return False


@compiled
def _has_letter(text: Codes, at: int, step: int, alphabet: Alphabet) -> bool:
    """Whether the next visible character in that direction would carry a word on."""
    while 0 <= at < len(text) and alphabet.traits[text[at]] & (MARK | INVISIBLE):
        at += step
    return 0 <= at < len(text) and alphabet.traits[text[at]] & SPACED != 0
