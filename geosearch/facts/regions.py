"""Finds the regions that a sentence speaks of, in the gazetteer or not."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from geosearch.text.places import Place, places_in, wider_places

_UNLISTED = re.compile(
    r"(?i:\b(?:soviet(?:\sunion)?|ussr|u\.s\.s\.r\.|world(?:wide)?|global|european\s(?:community|union)|yugoslav(?:ian?)?"
    r"|czechoslovak(?:ian?)?|(?:east|west)\sgerman[y]?|(?:eastern\s|western\s)?europe(?:an)?|midwest|corn\sbelt"
    r"|(?:north|south|latin|central)\samerican?|(?<!south\s)(?:west\s|east\s|southern\s|north\s)?african?|asian?)(?!\w))"
    r"|\b(?:EE?C|EU)(?:-\d\d)?\b|\b[A-Z][a-z]+\s(?:[Cc]ounty|[Dd]istrict)\b"
    r"|全球|世界(?![第上最纪])|欧盟|苏联|[东华西][北南](?:地区|三省)|东北|黄淮海(?:地区)?|长江流域|黄河流域|南方|北方"
    r"|北大荒(?:集团)?|(?:新疆)?(?:生产建设)?兵团|[南北]疆"
)
_SMALL_UNIT = re.compile(r"(?:(?![的在全各等和个大产地该我本年])[一-鿿]){1,5}?(?:[县旗市区镇乡村]|农场)(?![场域])")
_NO_NAME = re.compile("[全该我本各大产灾山片园城]([县市区]|乡镇)$|粮|麦|稻|种植|示范|农村|地区|上市")
# Whoever reports a figure, and from where, says nothing of where the crop grew.
_REPORTER_AFTER = re.compile(
    r"(?i)(?:['’]s)?\s(?:agricultur\w+\s(?:department|dept|attache|counsell?or|officer)|department\sof\sagriculture"
    r"|news|daily|embassy|bank|board\sof\strade|food\sprogram|(?:feed\s)?grains?\scouncil|wheat\sassociates|markets?"
    r"|agricultural\ssupply|prices|trade)"
    r"|,\s[A-Z][a-z]+\.?\s\d\d?\s[-(]|\d\d?月\d\d?日[电讯]|日报|农业?科学?院|农业大学|农业部|粮农组织|市场"
)
_REPORTER_BEFORE = re.compile(r"(?i)(?:(?:officer|attache|embassy|counsell?or|traders|sources|office)\sin\s|新华社)$")
_HAN = re.compile("[一-鿿]")


class Region(NamedTuple):
    name: str
    place: Place | None


_Span = tuple[int, int, Place | None]


def regions_in(text: str) -> Iterator[tuple[int, int, Region]]:
    for start, end, place in _joined(_names_in(text)):
        if not _REPORTER_AFTER.match(text, end) and not _REPORTER_BEFORE.search(text, max(start - 16, 0), start):
            yield start, end, Region(" ".join(text[start:end].split()), place)


def referent(word: str, last: Region | None) -> Region:
    """Return what 全省 or 该县 means after the region last named."""
    kinds = {"省": ("region",), "区": ("region",), "市": ("prefecture", "region"), "州": ("prefecture",)}.get(
        word[-1], ()
    )
    if last and (last.name.endswith(word[-1]) or (last.place and last.place.kind in kinds[:1])):
        return last
    if last and word[-1] == "省" and (named := places_in(last.name)):
        for place in (named[0].place, *wider_places(named[0].place)):
            if place.kind == "region":
                return Region(place.name_zh or place.name, place)
    if last and (last.place.id in ("CN-BJ", "CN-TJ", "CN-SH", "CN-CQ") if last.place else word[-1] != "省"):
        return last
    return Region(word, None)


def _names_in(text: str) -> list[_Span]:
    spans: list[_Span] = [(*match.span(), None) for match in _UNLISTED.finditer(text)]
    spans += [(start, end, place) for place, start, end in places_in(text)]
    if _HAN.search(text):
        spans += _counties(text, {end for _, end, _ in spans})
    return sorted(spans, key=lambda span: (span[0], -span[1], span[2] is None))


def _counties(text: str, ends_of_names: set[int]) -> Iterator[_Span]:
    """Yield the small places that follow a wider one, open a clause, or are in the segmenter's dictionary."""
    import rjieba  # Its dictionary is slow to load.

    start = 0
    for word, tag in rjieba.tag(text):
        end = start + len(word)
        may_open = start in ends_of_names or start == 0 or text[start - 1] in "，、；年在"
        unit = _SMALL_UNIT.match(text, start) if may_open else None
        if unit and not _NO_NAME.search(unit[0]) and (start in ends_of_names or len(unit[0]) <= 4):
            ends_of_names.add(unit.end())
            yield *unit.span(), None
        elif tag == "ns" and (start in ends_of_names or word[-1] in "县旗市镇") and not _NO_NAME.search(word):
            yield start, end, None
        start = end


def _joined(spans: list[_Span]) -> list[_Span]:
    """Drop names inside others, and make one region of 辽宁铁岭."""
    joined: list[_Span] = []
    for start, end, place in spans:
        if not joined or start > joined[-1][1]:
            joined.append((start, end, place))
        elif start == joined[-1][1]:
            joined[-1] = (joined[-1][0], end, place)
    return joined
