"""Reads the figures in a Chinese sentence.

Chinese states a topic and then comments on it, clause by clause, so the reader goes from left to right and remembers.
An amount counts only if nothing but known words stands between it and its crop or measure.
"""

import re
from collections.abc import Iterator, Sequence

from geosearch.facts.claims import PER_AREA, Claim, Subject, per_area, qualifier_in, share_out
from geosearch.facts.quantities import MU, Quantity
from geosearch.facts.regions import referent
from geosearch.facts.tokens import Token, first_but, has, last_list, leading, since, trailing, until

_MEASURES = ("output", "area", "yield", *PER_AREA)
_LIGHT = ("filler", "over", "about", "forecast", "year", "region", "from")
_RANGE = re.compile(r"[\d万亿斤吨亩][-—–~～至到]$")
_LEAST_UNNAMED_AREA = 600


def read_chinese(tokens: Sequence[Token], subject: Subject) -> Iterator[Claim]:
    reader = _Reader(subject)
    tokens = list(_with_referents(tokens, subject))
    while tokens:
        lead = until(tokens, "quantity", "comma", "stop")
        amounts = leading(tokens[len(lead) :], "quantity", "and")
        amounts = amounts[: len(amounts) - len(trailing(amounts, "and"))]
        tokens = tokens[len(lead) + len(amounts) :]
        if amounts:
            yield from reader.read(lead, amounts, until(tokens, "quantity", "comma", "stop"))
        else:
            reader.note(lead)
            tokens = tokens[1:]


def _with_referents(tokens: Sequence[Token], subject: Subject) -> Iterator[Token]:
    last = subject.region
    for token in tokens:
        if token.is_a("here"):
            token = Token(frozenset({"region"}), token.text, region=referent(token.text, last))
        last = token.region or last
        yield token


class _Reader:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._lists: dict[str, list[Token]] = {}
        # The words for the measure under discussion, and whether its figure is still to come.
        self._measures: Sequence[Token] = []
        self._awaited = False
        self._is_plot = False
        self._is_forecast = False

    def note(self, clause: Sequence[Token]) -> None:
        """Take in a clause that has no amount."""
        self._follow(clause)
        if has(clause, "crop", "other", *_MEASURES):
            self._measures = [] if has(clause, "other") else [token for token in clause if token.is_a(*_MEASURES)]
            self._awaited = bool(self._measures)

    def read(self, lead: Sequence[Token], amounts: Sequence[Token], tail: Sequence[Token]) -> Iterator[Claim]:
        self._follow(lead)
        core = trailing(lead, "crop", "and", *_MEASURES, *_LIGHT)
        before = lead[: len(lead) - len(core)]
        if has(lead, "other") or (
            has(before[-1:], "word") and has(core, *_MEASURES) and not has(core, "crop", "region")
        ):
            # The talk has moved to trade, or to a product that is not known here.
            self._subject, self._measures = self._subject._replace(crop=None), []
        elif _is_difference(before, core, tail):
            self._awaited = self._awaited and not has(lead, "crop")
        elif not _is_range(lead, tail):
            if counted := _counted_crop(tail):
                self._follow(counted)
            self._measures = self._measures_for(core, before, is_counted=bool(counted))
            self._awaited = False
            if not has(core, "from") or has(since(core, "from"), "year"):
                yield from self._claims(amounts, [*core, *leading(tail, "over", "about")], bool(counted))
            if has(core, "from"):
                self._subject, self._awaited = self._subject._replace(year=None), True

    def _follow(self, tokens: Sequence[Token]) -> None:
        topic = until(tokens, "versus")
        self._subject = self._subject.with_(topic)
        self._lists |= {kind: last_list(topic, kind) for kind in ("crop", "region", "year") if has(topic, kind)}
        self._is_plot = has(topic, "plot") or (self._is_plot and not has(topic, "region"))
        self._is_forecast = has(topic, "forecast") or (self._is_forecast and not has(topic, "year"))

    def _measures_for(self, core: Sequence[Token], before: Sequence[Token], is_counted: bool) -> Sequence[Token]:
        if named := [token for token in core if token.is_a(*_MEASURES)]:
            return named
        if is_counted:
            # 河南8500万亩小麦 is all of Henan's wheat.
            return [Token(frozenset({"area"}), "")] if has(core, "region") else []
        goes_on = self._awaited or has(core, "crop", "region", "year")
        return self._measures if goes_on and not before else []

    def _claims(self, amounts: Sequence[Token], words: Sequence[Token], is_counted: bool) -> Iterator[Claim]:
        stated = [(token, found) for token in amounts if (found := self._as_measured(token.quantity))]
        measures = {quantity.unit.measure for _, quantity in stated if quantity.unit}
        one_each = len(measures) == len(stated)
        subjects = share_out(self._subject, self._lists.values(), 1 if one_each else len(stated))
        for subject, (token, quantity) in zip(subjects * len(measures), stated, strict=False):
            assert quantity.unit
            is_small = is_counted and quantity.number * (quantity.unit.hectares or 1) < _LEAST_UNNAMED_AREA
            if is_small or (self._is_plot and quantity.unit.measure != "yield"):
                continue
            qualifier = "over" if re.search("[多余]", token.text) else qualifier_in(words)
            subject = subject.off_the_map() if self._is_plot else subject
            yield Claim(subject, quantity, "forecast" if self._is_forecast else qualifier)

    def _as_measured(self, quantity: Quantity | None) -> Quantity | None:
        """Return the quantity if it fits the measure. A 单产 that names no area is per 亩."""
        if quantity is None or quantity.unit is None:
            return None
        is_yield = has(self._measures, "yield", *PER_AREA)
        fits = {"area": ("area",), "output": ("output", "yield", *PER_AREA), "yield": ("output", "yield", *PER_AREA)}
        if not has(self._measures, *fits[quantity.unit.measure]):
            return None
        return per_area(quantity, self._measures, MU) if is_yield and quantity.number < 50_000 else quantity


def _is_difference(before: Sequence[Token], core: Sequence[Token], tail: Sequence[Token]) -> bool:
    """Tell 比上年增加74亿斤 and 新增大豆面积10万亩 from a level."""
    if has(before[-1:], "change", "versus") or (has(before, "versus") and not has(core, "crop")):
        return True
    return has(tail[:2], "change") and tail[0].text == "的"


def _is_range(lead: Sequence[Token], tail: Sequence[Token]) -> bool:
    opens = len(tail) == 1 and tail[0].text in "-—–~～至到"
    closes = len(lead) == 1 and lead[0].text in "-—–~～至到"
    return opens or closes or bool(_RANGE.search("".join(token.text for token in lead[-2:])))


def _counted_crop(tail: Sequence[Token]) -> Sequence[Token]:
    """Return the crop that follows its amount, as in 8500万亩小麦."""
    named = leading(tail, "crop", "and", "filler")
    is_whole = not first_but(tail[len(named) :]).is_a("other") or first_but(tail[len(named) :]).text.startswith(
        ("收", "已")
    )
    return named if has(named[:2], "crop") and not has(named[:1], "and") and is_whole else []
