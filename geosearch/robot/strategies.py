"""The orders in which a crawl can take its pages. The highest priority goes first."""

from typing import Protocol
from urllib.parse import unquote

from geosearch.robot.entries import Entry
from geosearch.robot.vocabulary import mentions


class Strategy(Protocol):
    def priority(self, entry: Entry, pages_read: int) -> float:
        """Rank a page when it is met, and again just before its turn, given the pages read on its site."""


class BreadthFirst:
    def priority(self, entry: Entry, pages_read: int) -> float:
        return -entry.depth


class DepthFirst:
    def priority(self, entry: Entry, pages_read: int) -> float:
        return entry.depth


class Hybrid:
    """Breadth-first across sites and their top levels, with a dive wherever there is talk of map data."""

    TOP_LEVELS = 1
    # A bound on depth alone would lose to a calendar, which is as wide as it is deep.
    DIVE_PAGES = 250

    def priority(self, entry: Entry, pages_read: int) -> float:
        if entry.site_depth <= self.TOP_LEVELS and pages_read < self.DIVE_PAGES:
            return 4 - entry.site_depth
        signs = entry.weight + bool(mentions(f"{entry.label} {unquote(entry.url)}"))
        if signs and pages_read < self.DIVE_PAGES:
            # Plain addresses first: endless spaces need long paths or many parameters.
            return signs / 2 - sum(map(entry.url.count, "/?&;"))
        return -100 - entry.site_depth


STRATEGIES: dict[str, type[Strategy]] = {"bfs": BreadthFirst, "dfs": DepthFirst, "hybrid": Hybrid}
