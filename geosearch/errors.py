from collections.abc import Mapping
from typing import Any


class GeosearchError(Exception):
    """A problem that the user can mend. The message is one line that names the cause and the cure."""


class NotFound(GeosearchError):
    """Nothing stored has this id."""


class BadParameter(GeosearchError):
    """A value of a request or a command is wrong. The message shows a right form."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"{name}: {problem}")
        self.name = name


def complaint(problem: Mapping[str, Any]) -> str:
    """Return the message of one of pydantic's errors, as our own validators word it."""
    return str(problem["msg"]).removeprefix("Value error, ")
