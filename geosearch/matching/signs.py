"""How an occurrence differs from its term, as bits. The lowest three are traits of its characters."""

from geosearch.matching.alphabet import INVISIBLE, TRADITIONAL, WIDE

SYMBOLS = 1 << 3
HOMOPHONE = 1 << 4
SPLIT = 1 << 5
DISGUISED = SYMBOLS | HOMOPHONE | SPLIT

# These only help to judge whether a disguise is meant.
CUT = 1 << 6  # a blank or punctuation between letters of a spaced script
APART = 1 << 7  # the same between other characters
PAUSE = 1 << 8  # punctuation in either
UNLIKE = 1 << 9  # every character is a homophone
REFUSED = 1 << 10

NAMED = CUT - 1
_NAMES = {
    "symbols": SYMBOLS | INVISIBLE,
    "homophone": HOMOPHONE,
    "split": SPLIT,
    "traditional": TRADITIONAL,
    "width": WIDE,
}
VIA = [tuple(name for name, bits in _NAMES.items() if signs & bits) for signs in range(NAMED + 1)]
