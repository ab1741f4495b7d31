"""The sample web's news, read from `news.toml`. Its dates count back from today, so that it is always fresh."""

import tomllib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from geosearch.demo.replies import Reply, render
from geosearch.demo.request import Parameters

_ON_A_PAGE = 10


@dataclass(frozen=True)
class Story:
    title: str
    body: str
    days_ago: int

    @property
    def published(self) -> datetime:
        return datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=self.days_ago)


@dataclass(frozen=True)
class Outlet:
    path: str
    name: str
    language: str
    # By path, latest first.
    stories: dict[str, Story]


class Press:
    def __init__(self) -> None:
        outlets = tomllib.loads(Path(__file__).with_name("news.toml").read_text("utf-8"))["outlets"]
        self.outlets = [_outlet(**outlet) for outlet in outlets]

    def answer(self, path: str, parameters: Parameters) -> Reply | None:
        for outlet in self.outlets:
            if story := outlet.stories.get(path):
                return render("story.html", "text/html", outlet=outlet, story=story)
            if path == outlet.path:
                page = int(number) if (number := parameters.get("page", "")).isdecimal() else 1
                rest = list(outlet.stories.items())[(page - 1) * _ON_A_PAGE :]
                following = page + 1 if len(rest) > _ON_A_PAGE else None
                return render(
                    "stories.html", "text/html", outlet=outlet, stories=rest[:_ON_A_PAGE], following=following
                )
        return None


def _outlet(path: str, name: str, language: str, stories: list[tuple[int, str, str]]) -> Outlet:
    told = [Story(title, body, days_ago) for days_ago, title, body in sorted(stories)]
    return Outlet(path, name, language, {f"{path}{9000 - n}.html": story for n, story in enumerate(told)})
