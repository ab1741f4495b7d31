"""Turns text into the words that are indexed and searched for, in any script."""

import unicodedata

import regex

# Scripts that are written without spaces are indexed by pairs of characters.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_TOKEN = regex.compile(rf"(?V1)({_UNSPACED}+)|([[\p{{L}}\p{{M}}]--{_UNSPACED}]{{1,64}}|\d{{1,64}})")
_CAMEL_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_ACCENTS = regex.compile(r"[\u0300-\u036f\u00ad\u200b-\u200d]+")
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})


def fold(text: str) -> str:
    """Remove the differences of case, width and accent."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def tokens(text: str) -> list[str]:
    """Return the words of a text in order, as a query needs them."""
    found: list[str] = []
    for run, word in _TOKEN.findall(fold(text)):
        found += [word or run] if len(run) < 2 else [run[i : i + 2] for i in range(len(run) - 1)]
    return found


def index_tokens(text: str) -> set[str]:
    """Return every token that should find a text: also the parts of landUse, and single Chinese characters."""
    characters = (character for run, _ in _TOKEN.findall(fold(text)) for character in run)
    return {*tokens(text), *tokens(_CAMEL_HUMP.sub(" ", text)), *characters}
