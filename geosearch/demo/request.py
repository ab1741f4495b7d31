"""The parameters of a request to a sample service."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qsl

from geosearch.demo.content import Layer


@dataclass
class ServiceError(Exception):
    """Sent to the client as an exception report."""

    code: str
    message: str


class Parameters(dict[str, str]):
    """Names are kept in lower case, as OGC services ignore their case."""

    @classmethod
    def parse(cls, query: str) -> Self:
        return cls((name.lower(), value) for name, value in parse_qsl(query))

    def __missing__(self, name: str) -> str:
        raise ServiceError("MissingParameterValue", f"{name} is required")

    def operation(self, protocol: str) -> str:
        """The request's name in lower case. A WMS client may leave `service` out."""
        if self.get("service", protocol).upper() != protocol:
            raise ServiceError("InvalidParameterValue", f"service must be {protocol}")
        return self["request"].lower()

    def integer(self, name: str, allowed: range) -> int:
        with suppress(ValueError):
            if (number := int(self[name])) in allowed:
                return number
        raise ServiceError("InvalidParameterValue", f"{name} must be from {allowed[0]} to {allowed[-1]}")

    def corners(self) -> tuple[float, float, float, float]:
        """The numbers of `bbox`, in the order of the axes that the client sent."""
        try:
            a, b, c, d = map(float, self["bbox"].split(",")[:4])
        except ValueError:
            raise ServiceError("InvalidParameterValue", "bbox must be four numbers") from None
        if not (0 < c - a < math.inf and 0 < d - b < math.inf):
            raise ServiceError("InvalidParameterValue", "bbox must give its lower corner, then its upper")
        return a, b, c, d

    def layers(self, name: str, offered: dict[str, Layer], code: str) -> list[Layer]:
        # A feature type comes with the prefix of its namespace.
        names = dict.fromkeys(asked.rpartition(":")[2] for asked in self[name].split(","))
        if not names.keys() <= offered.keys():
            raise ServiceError(code, f"{name} must be among {', '.join(offered)}")
        return [offered[asked] for asked in names]
