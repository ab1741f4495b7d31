from datetime import datetime
from typing import get_args

import click

from geosearch.cli import options
from geosearch.cli.output import counted, print_json, print_lines, print_records, tell
from geosearch.monitor.analysis import figures
from geosearch.monitor.analysis.figures import Figure, FigureQuery, Measure
from geosearch.monitor.analysis.topics import TopicSummary, list_topics
from geosearch.monitor.analysis.trends import By, Interval, TrendQuery, Trends
from geosearch.monitor.analysis.trends import trends as count_trends
from geosearch.monitor.areas import Area
from geosearch.store.database import call_once

_BARS = "▁▂▃▄▅▆▇█"

_area = options.together(
    click.option("--place", metavar="NAME", help="Only in this country, region or Chinese prefecture."),
    click.option("--bbox", metavar="W,S,E,N", help="In place of a place: a box in degrees."),
)


@click.command()
@click.option("--crop", help="Such as wheat or 玉米.")
@click.option("--measure", type=click.Choice(get_args(Measure), case_sensitive=False), help="Only this measure.")
@click.option("--years", metavar="RANGE", help="Such as 2023 or 2015-2024.")
@_area
@click.option("--csv", is_flag=True, help="Print CSV.")
@options.as_json
def facts(
    crop: str | None,
    measure: Measure | None,
    years: str | None,
    place: str | None,
    bbox: str | None,
    csv: bool,
    as_json: bool,
) -> None:
    """Print the crop figures that stored articles and pages state."""
    found = call_once(
        figures.list_figures, FigureQuery(crop, measure, years, Area.parse(bbox, place)), figures.ALL, 0
    ).items
    if csv:
        click.echo(figures.as_csv(found), nl=False)
    else:
        print_records(found, _figure_lines, as_json, "No figures.")


@click.command()
@click.argument("q", nargs=-1, metavar="[KEYWORD]...")
@_area
@click.option("--category", help="Of the vocabulary, such as pests.")
@click.option("--min-articles", type=click.IntRange(1, 10**9), default=2, show_default=True, help="Without reprints.")
@click.option("--limit", type=click.IntRange(1, 10**9), default=20, show_default=True, help="How many to print.")
@options.as_json
def topics(
    q: tuple[str, ...],
    place: str | None,
    bbox: str | None,
    category: str | None,
    min_articles: int,
    limit: int,
    as_json: bool,
) -> None:
    """Print the events that are written about, latest first."""
    found = call_once(list_topics, " ".join(q), Area.parse(bbox, place), category, min_articles, limit, 0)
    print_records(found.items, _topic_lines, as_json, "No topics.")


@click.command()
@click.argument("concept", required=False)
@_area
@click.option(
    "--by", type=click.Choice(get_args(By)), default="concept", show_default=True, help="What a series is of."
)
@click.option("--interval", type=click.Choice(get_args(Interval)), default="week", show_default=True, help="Of counts.")
@click.option("--start", type=click.DateTime(["%Y-%m-%d"]), help="By default, 90 days before the end.")
@click.option("--end", type=click.DateTime(["%Y-%m-%d"]), help="By default, the latest article's day.")
@options.as_json
def trends(
    concept: str | None,
    place: str | None,
    bbox: str | None,
    by: By,
    interval: Interval,
    start: datetime | None,
    end: datetime | None,
    as_json: bool,
) -> None:
    """Count articles over time, and print the early warnings of that time."""
    query = TrendQuery(by, interval, concept, None, Area.parse(bbox, place), start and start.date(), end and end.date())
    found = call_once(count_trends, query)
    if as_json:
        print_json(found)
    else:
        tell(f"By {interval} from {found.periods[0]}:" if found.series else "No articles in that time.")
        print_lines(_trend_lines(found))


def _figure_lines(figure: Figure) -> list[str]:
    value = " ".join(filter(None, (figure.qualifier, f"{figure.value:,.10g}", figure.unit)))
    region = figure.place_label or figure.region or "?"
    return [f"{figure.year or '?':<4}  {region}  {figure.crop} {figure.measure}: {value}  {figure.url}"]


def _topic_lines(topic: TopicSummary) -> list[str]:
    tally = f"{counted(topic.articles, 'article')} from {counted(len(topic.sources), 'source')}"
    return [
        f"{topic.id}  {topic.label}",
        f"    {topic.first_on} to {topic.last_on}; {'; '.join([tally, *topic.places])}",
        f"    {', '.join(topic.keywords)}",
    ]


def _trend_lines(found: Trends) -> list[str]:
    lines = []
    for series in found.series:
        highest = max(series.counts)
        bars = "".join(_BARS[round(count / highest * (len(_BARS) - 1))] if count else " " for count in series.counts)
        lines.append(f"{series.total:>6,}  {bars}  {series.label}")
    return [*lines, *(f"Warning, {warning.level}, {warning.raised_on}: {warning}" for warning in found.warnings)]
