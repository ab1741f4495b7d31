"""Finds dates in text and addresses. One without a zone is taken as UTC, which keeps its calendar day."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

_MONTH_NAMES = (
    "jan january januar jänner janv janvier ene enero",
    "feb february februar févr février febrero",
    "mar march mär märz mars marzo",
    "apr april avr avril abr abril",
    "may mai mayo",
    "jun june juni juin junio",
    "jul july juli juil juillet julio",
    "aug august août ago agosto",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember déc décembre dic diciembre",
)
_MONTHS = {name: number for number, spellings in enumerate(_MONTH_NAMES, 1) for name in spellings.split()}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_NAME = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_TIME = r"""(?!\d)日?(?:(?:T|[\s,-]{0,3}(?:at\s|um\s|à\s)?)(?P<hour>\d\d?)[:：时](?P<minute>\d\d)
    (?::(?P<second>\d\d)(?:\.\d{1,9})?)?(?:\s?(?P<half>[ap])\.?m\b)?
    (?:(?(second)\s?|(?:\s(?=[+-]\d{4}))?)(?:GMT|UTC)?(?P<sign>(?(second)[+-]|\+))(?P<zone>[01]\d:?[0-5]\d))?)?"""
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE | re.VERBOSE)
    for form in (
        rf"(?<!\d){_YEAR}\s?[-/.年]\s?(?P<month>\d\d?)\s?[-/.月]\s?(?P<day>\d\d?)",
        rf"(?<!\d)(?P<day>\d\d?)(?:\.|st|nd|rd|th|er)?[\s-]?(?:de\s|of\s)?{_NAME},?[\s-](?:de\s)?{_YEAR}",
        rf"(?<![a-z]){_NAME}\s(?P<day>\d\d?)(?:st|nd|rd|th)?,?\s{_YEAR}",
        rf"(?<![\d.])(?P<day>\d\d?)(?P<mark>[./-])\s?(?P<month>\d\d?)(?P=mark)\s?{_YEAR}",
        # Taiwan counts years from 1912.
        r"(?<![\d.])(?P<year>1[01]\d)[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)",
    )
]
_ANY_YEAR = re.compile(r"(?:19|20)\d\d|1[01]\d[-/.年]")
_IN_ADDRESS = re.compile(r"[/t_-]((?:19|20)\d\d)(?:([01]\d)/?|[/-]([01]?\d)[/-]|/([01]\d))([0-3]?\d)(?=[/_.-]|$)")


def first_date(text: str) -> datetime | None:
    return next(iter(dates_in(text)), None)


def dates_in(text: str) -> list[datetime]:
    """Return the dates that have a year, in the order written. "3 hours ago" is none."""
    return [date for _, date in sorted(_matches(text), key=lambda found: found[0].start())]


def without_dates(text: str) -> str:
    for match, _ in list(_matches(text)):
        text = text.replace(match[0], "")
    return text


def date_in_address(url: str) -> datetime | None:
    for match in _IN_ADDRESS.finditer(url):
        year, month, day = filter(None, match.groups())
        if len(day) == 2 or match[3]:
            with suppress(ValueError):
                return datetime(int(year), int(month), int(day), tzinfo=UTC)
    return None


def _matches(text: str) -> Iterator[tuple[re.Match[str], datetime]]:
    if _ANY_YEAR.search(text):
        for form in _FORMS:
            for match in form.finditer(text):
                with suppress(ValueError):
                    yield match, _date(match.groupdict(""))


def _date(parts: dict[str, str]) -> datetime:
    year, day = int(parts["year"]), int(parts["day"])
    month = _MONTHS.get(parts["month"].lower()) or int(parts["month"])
    if parts.get("mark") == "/" and month > 12:
        month, day = day, month
    hour, minute, second = (int(parts[name] or 0) for name in ("hour", "minute", "second"))
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].lower() == "p")
    zone = UTC
    if parts["zone"]:
        offset = timedelta(hours=int(parts["zone"][:2]), minutes=int(parts["zone"][-2:]))
        zone = timezone(-offset if parts["sign"] == "-" else offset)
    return datetime(year + 1911 if year < 1000 else year, month, day, hour, minute, second, tzinfo=zone)
