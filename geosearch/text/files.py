"""Reads the text files that people hand us, which don't name their encoding."""

import csv
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress

from charset_normalizer import from_bytes

from geosearch.errors import GeosearchError

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_ANSI = ["gb18030", "cp1252"]
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A few words are too little for statistics, but GBK and Windows-1252 are easy to know when one is read as the other.
_MISREAD = re.compile(r"[\x80-\xff]{3}|[\xa1-\xde][\xa1-\xff]|(?<=[a-z])[\u4e00-\u9fff]|[\u4e00-\u9fff](?=[a-z])")
# Big5 that is read as GBK has these.
_PRIVATE_USE = re.compile(r"[\ue000-\uf8ff]")


def decode_text(data: bytes) -> str:
    """Line ends stay as they are."""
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


def list_text(data: bytes) -> str:
    """Without the byte order marks of lists that were joined, and with one kind of line end."""
    return re.sub(r"\r\n?", "\n", re.sub("[\ufeff\0]", "", decode_text(data)))


def cells_of(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
