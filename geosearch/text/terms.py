"""Reads a list of terms as people save one: a line each from Notepad, or a column from a spreadsheet."""

import csv
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress

from charset_normalizer import from_bytes

from geosearch.errors import GeosearchError

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_ANSI = ["gb18030", "cp1252"]
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_HEADER = re.compile(
    r"(search |watch )?(term|keyword|key word)s?|(such)?begriffe?|stichw(ort|örter)|termes?|mots?[- ]clés?|términos?"
    r"|palabras? claves?|[关關][键鍵][词詞字]|敏感[词詞]|[词詞][语語条條]|术语|術語",
    re.IGNORECASE,
)
_TITLE_ROWS = 5
_LONGEST_LINE = 100_000
_COMMENT = re.compile(r'^[\s"]*#.*|^sep=.$|^```.*|\s#\s[^"]*$')
# The comma of 2,4-D separates nothing.
_SEPARATOR = re.compile(r"[\t;；，、]|(?<!\d),|,(?!\d)")
_QUOTED_CELL = re.compile(r'(?<![^\r\n\t,;])"(?:[^"]|""){0,2000}+"(?![^\r\n\t,;])')
_QUOTED = re.compile(r'"((?:[^"]|"")*)"|“(.*)”|\'(.*)\'')
# A few words are too little for statistics, but GBK and Windows-1252 are easy to know when one is read as the other.
_MISREAD = re.compile(r"[\x80-\xff]{3}|[\xa1-\xde][\xa1-\xff]|(?<=[a-z])[\u4e00-\u9fff]|[\u4e00-\u9fff](?=[a-z])")
# Big5 that is read as GBK has these.
_PRIVATE_USE = re.compile(r"[\ue000-\uf8ff]")


def decode_text(data: bytes) -> str:
    """Read a text file, which doesn't name its encoding. Line ends stay as they are."""
    if data.startswith(_WORKBOOKS):
        raise GeosearchError("this is a workbook or another packed document, not text; save it as CSV or plain text")
    is_wide = (b"\0" in data[:100] and data.count(b"\0") > 1) or data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    if not is_wide:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    readings = list(map(str, from_bytes(data, cp_isolation=_WIDE if is_wide else _ANSI, threshold=2)))
    text = min(readings, key=lambda reading: len(_MISREAD.findall(reading)), default=None)
    if text is None or "\0" in text or (not is_wide and _PRIVATE_USE.search(text[:1000])):
        raise GeosearchError("this is not text in UTF-8, UTF-16, GBK or Windows-1252; save it as UTF-8")
    return text


def read_terms(data: bytes) -> list[str]:
    """Return the terms in order, each once. Of a sheet with several columns, the one headed "term" is read."""
    text = re.sub("[\ufeff\0]", "", decode_text(data))
    text = _QUOTED_CELL.sub(lambda cell: " ".join(cell[0].splitlines()), text)
    numbered = enumerate(re.split(r"\r\n?|\n", text), 1)
    uncommented = ((number, _COMMENT.sub("", line[:_LONGEST_LINE])) for number, line in numbered)
    lines = {number: line for number, line in uncommented if line.strip(' \t,;"\xa0\u3000\x1a')}
    terms = _headed_column(lines)
    if terms is None:
        terms = [_only_cell(number, line) for number, line in lines.items()]
    return list(dict.fromkeys(filter(None, (" ".join(term.split()) for term in terms))))


def _headed_column(lines: dict[int, str]) -> list[str] | None:
    for top in list(lines)[:_TITLE_ROWS]:
        separator = max("\t;,", key=lines[top].count)
        names = [name.strip(" :：") for name in cells_of(lines[top], separator)]
        column = next((i for i, name in enumerate(names) if _HEADER.fullmatch(name)), None)
        if column is None:
            continue
        below = [(number, line) for number, line in lines.items() if number > top]
        if sum(map(bool, names)) > 1:
            return ["".join(cells_of(line, separator)[column : column + 1]) for _, line in below]
        # Right under other words, a lone "keyword" may be a term like them.
        if top - 1 not in lines:
            return [_only_cell(number, line) for number, line in below]
    return None


def cells_of(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _only_cell(number: int, line: str) -> str:
    cell = re.sub(r'(?:[,;\t]"")+$', "", line.strip()).strip(" \t,;，；、")
    if quoted := _QUOTED.fullmatch(cell):
        return quoted[quoted.lastindex or 0].replace('""', '"')
    if _SEPARATOR.search(cell):
        raise GeosearchError(
            f"line {number}, {cell[:40]!r}, may be one term or several; put each term on a line of its own, "
            'put this one in quotes, or head the column of terms with "term"'
        )
    return cell
