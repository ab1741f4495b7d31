"""Whether more is written of a concept in a region than its own past explains.

Each source is expected to go on at its own rate over the days for which we have its articles, so adding one raises the
expectation along with the count.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple
from uuid import UUID

# Days, up to and with today.
WINDOWS = (2, 4)
BASELINE_DAYS = 90
# A source that has been known for fewer days has no baseline yet.
LEAST_DAYS = 7
LEAST_ARTICLES, LEAST_SOURCES = 3, 2
# By the surprise, which is minus the logarithm to base 10 of the chance. Thousands of pairs are tried every day.
LEVELS = {"severe": 16, "high": 10, "elevated": 5.5}
# Jeffreys' prior: what has never been written about is rare, not impossible.
_PRIOR_ARTICLES = 0.5


class Report(NamedTuple):
    id: UUID
    source_id: int
    day: date
    concepts: list[str]
    regions: list[str]

    def is_about(self, concept: str, region: str) -> bool:
        return concept in self.concepts and region in self.regions


@dataclass(frozen=True)
class Baseline:
    # By source: the days that it covers, its articles in those, and how many of them are of the concept and region.
    days: Mapping[int, int]
    articles: Mapping[int, int]
    matching: Mapping[int, int]

    def daily(self, counts: Mapping[int, int]) -> float:
        return sum(counts.get(source, 0) / days for source, days in self.days.items())


class Surge(NamedTuple):
    surprise: float
    days: int
    expected: float
    evidence: list[Report]

    @property
    def level(self) -> str | None:
        return next((level for level, least in LEVELS.items() if self.surprise >= least), None)

    @property
    def sources(self) -> int:
        return len({report.source_id for report in self.evidence})


def measure(matching: Collection[Report], by_day: Counter[date], baseline: Baseline, today: date) -> Surge:
    """`by_day` counts the recent articles on any subject."""
    return max(_in_window(days, matching, by_day, baseline, today) for days in WINDOWS)


def _in_window(
    days: int, matching: Collection[Report], by_day: Counter[date], baseline: Baseline, today: date
) -> Surge:
    from scipy.special import betainc

    evidence = [report for report in matching if (today - report.day).days < days]
    # On a busy day there is more of everything.
    others = sum(count for day, count in by_day.items() if (today - day).days < days) - len(evidence)
    usual_others = days * (baseline.daily(baseline.articles) - baseline.daily(baseline.matching))
    exposure = days * max(1, (others + 10) / (usual_others + 10))
    expected = exposure * baseline.daily(baseline.matching)
    surge = Surge(0, days, expected, evidence)
    if len(evidence) < LEAST_ARTICLES or surge.sources < LEAST_SOURCES:
        return surge
    # The rate is itself an estimate, which makes the count negative binomial.
    shape = sum(baseline.matching.values()) + _PRIOR_ARTICLES
    mean = expected + _PRIOR_ARTICLES * exposure * len(baseline.days) / sum(baseline.days.values())
    chance = betainc(len(evidence), shape, mean / (shape + mean))
    return surge._replace(surprise=-math.log10(max(chance, 1e-99)))
