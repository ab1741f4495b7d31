"""Tells our own network's failure from that of the hosts."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

OFFLINE = "no host could be reached, so our own network seems to be down"

_HOSTS = 5
# Dead hosts may happen to be tried one after another, but not for this long.
_SILENCE = timedelta(seconds=30)


class Contact(NamedTuple):
    began: datetime
    site: str
    connected: bool


def in_outage(contacts: Iterable[Contact]) -> set[Contact]:
    """Return those among five hosts or more of which none connected: in the whole run, or for a long stretch of it."""
    ordered = sorted(contacts)
    excused: set[Contact] = set()
    for connected, group in groupby(ordered, key=lambda contact: contact.connected):
        stretch = list(group)
        long_enough = len(stretch) == len(ordered) or stretch[-1].began - stretch[0].began >= _SILENCE
        if not connected and long_enough and len({contact.site for contact in stretch}) >= _HOSTS:
            excused.update(stretch)
    return excused
