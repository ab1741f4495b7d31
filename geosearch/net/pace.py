"""Spaces out the requests to one site."""

import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_PAUSE_WHEN_UNSAID = 5
_LONGEST_PAUSE = 7 * 86_400


class Pace:
    def __init__(self, delay: float) -> None:
        self._delay = delay
        self._last_answer = -float("inf")
        self._paused_until = 0.0

    @property
    def wait(self) -> float:
        """Seconds until the site may be asked again."""
        return max(0, max(self._last_answer + self._delay, self._paused_until) - time.monotonic())

    def answered(self) -> None:
        self._last_answer = time.monotonic()

    def slow_to(self, delay: float) -> None:
        self._delay = max(self._delay, min(delay, _LONGEST_PAUSE))

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + min(seconds, _LONGEST_PAUSE))


def retry_after(header: str) -> float:
    """Return the seconds that a Retry-After header asks for. It holds a number or a date."""
    if header.isdecimal():
        return float(header)
    try:
        return (parsedate_to_datetime(header).replace(tzinfo=UTC) - datetime.now(UTC)).total_seconds()
    except (ValueError, OverflowError):
        return _PAUSE_WHEN_UNSAID
