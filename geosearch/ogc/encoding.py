"""Which encoding a document is really in, whatever it declares."""

import codecs
import re
from collections.abc import Iterable, Iterator

import webencodings

from geosearch.ogc.warnings import Warnings

UTF_8 = "utf-8"
# UTF-8 in which every byte that doesn't fit is Windows-1252. That covers plain Latin-1 too.
MIXED = "utf-8 and windows-1252"

_STEP = 64 * 1024
_DECLARATION = re.compile(rb"<\?xml[^<>]{0,100}?encoding\s*=\s*[\"']([\w.:-]{1,40})")
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}
# Templates declare these whatever the data is in, so they prove nothing.
_DEFAULTS = {"utf-8", "windows-1252", "utf-16le", "utf-16be", "replacement", "x-user-defined"}
_EAST_ASIAN = {"gbk", "gb18030", "big5", "euc-jp", "euc-kr", "shift_jis"}
_EAST_ASIAN_IN_UTF_8 = re.compile(rb"[\xe3-\xed][\x80-\xbf]{2}")


def without_utf_16(data: bytes) -> bytes:
    """Recodes XML in UTF-16, after which markup is ASCII in every document. Byte-order marks are not believed."""
    start = data[:64].removeprefix(codecs.BOM_UTF16_LE).removeprefix(codecs.BOM_UTF16_BE)
    if b"\0" in start[:2]:
        for codec in ("utf-16-le", "utf-16-be"):
            if start.decode(codec, "replace").lstrip().startswith("<"):
                return b"".join(to_utf_8(slices(data, 0, len(data)), codec))
    return data


def detect_encoding(data: bytes, start: int, end: int, warnings: Warnings) -> str:
    """The encoding of the document between `start` and `end`."""
    sample = _first_stretch_that_is_not_utf_8(data, start, end)
    declaration = _DECLARATION.search(data, 0, start)
    label = declaration[1].decode() if declaration else UTF_8
    declared = webencodings.lookup(label)
    # A few Chinese characters can be valid UTF-8 by chance, but they then read as no Chinese.
    by_chance = declared and declared.name in _EAST_ASIAN and not _EAST_ASIAN_IN_UTF_8.search(data, start, end)
    if sample is None and not by_chance:
        return UTF_8
    if declared and declared.name not in _DEFAULTS:
        return "gb18030" if declared.name == "gbk" else declared.codec_info.name
    if sample and _looks_like_gbk(sample):
        warnings.add(f"the text is not in {label}, and was read as GBK")
        return "gb18030"
    if not declared or declared.name != "windows-1252":
        warnings.add(f"some text is not in {label}, and was read as Windows-1252")
    return MIXED


def to_utf_8(pieces: Iterable[bytes], encoding: str) -> Iterable[bytes]:
    if encoding == UTF_8:
        return pieces
    if encoding == MIXED:
        return (text.translate(_STRAY_BYTES).encode() for text in codecs.iterdecode(pieces, UTF_8, "surrogateescape"))
    return (text.encode() for text in codecs.iterdecode(pieces, encoding, "replace"))


def slices(data: bytes, start: int, end: int) -> Iterator[bytes]:
    """Short steps keep copies small, and let other threads run in between."""
    return (data[at : min(at + _STEP, end)] for at in range(start, end, _STEP))


def _first_stretch_that_is_not_utf_8(data: bytes, start: int, end: int) -> bytes | None:
    decoder = codecs.getincrementaldecoder(UTF_8)()
    for piece in slices(data, start, end):
        try:
            decoder.decode(piece)
        except UnicodeDecodeError as error:
            return error.object[error.object.rfind(b">", 0, error.start) + 1 :]
    return None


def _looks_like_gbk(sample: bytes) -> bool:
    """Chinese comes as runs of two-byte characters, while accented Latin letters stand alone or in pairs."""
    try:
        codecs.getincrementaldecoder("gb18030")().decode(sample)
    except UnicodeDecodeError:
        return False
    runs = re.findall(rb"[\x80-\xff]+", sample)
    chinese = [run for run in runs if len(run) >= 4 and not _is_mostly_utf_8(run)]
    return sum(map(len, chinese)) > sum(map(len, runs)) / 2


def _is_mostly_utf_8(run: bytes) -> bool:
    return len(run.decode(UTF_8, "ignore").encode()) > len(run) * 0.7
