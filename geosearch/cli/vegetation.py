import asyncio
import logging
import math
import os
from collections.abc import AsyncIterator, Iterable, Sequence
from datetime import date, datetime
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from geosearch.cli import options
from geosearch.cli.output import Progress, box_text, print_json, print_lines, tell
from geosearch.errors import GeosearchError
from geosearch.ogc.where import named_box
from geosearch.settings import load_settings
from geosearch.vegetation.ranges import Ranges
from geosearch.vegetation.years import Source, per_year

if TYPE_CHECKING:
    from geosearch.vegetation.rules import Cover, Rule


def _day(text: str) -> date:
    try:
        return datetime.strptime(f"2000-{text}Z", "%Y-%m-%d%z").date()
    except ValueError:
        raise ValueError("a day is a month and its day, such as 07-15") from None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is no finite number")
    return number


@click.command()
@click.argument("files", nargs=-1, type=Source.parse, metavar="[[YEAR=]FILE]...")
@click.option("--layer", "layers", multiple=True, type=Source.parse, metavar="[YEAR=]ID", help="A stored WCS layer.")
@click.option("--wcs", metavar="URL", help="The address of a WCS.")
@click.option(
    "--coverage",
    "coverages",
    multiple=True,
    type=Source.parse,
    metavar="[YEAR=]NAME",
    help="A coverage there. {year} stands for each of --years.",
)
@click.option("--wcs-version", type=click.Choice(["1.0.0", "1.1.0", "1.1.1", "2.0.1"]), help="Use only this one.")
@click.option("--classes", type=Ranges.parse, metavar="LIST", help="The classes that are vegetation: 1,2,10-12.")
@click.option("--ndvi", type=_finite, metavar="THRESHOLD", help="Or the NDVI from which a cell is vegetation.")
@click.option("--scale", type=_finite, metavar="N", help="NDVI is value × scale + offset.  [default: the raster's]")
@click.option("--offset", type=_finite, metavar="N", help="See --scale.")
@click.option("--nodata", type=float, multiple=True, metavar="VALUE", help="One more value for no data. Repeatable.")
@click.option("--band", type=click.IntRange(1), metavar="N", help="Which band, if there are several.")
@click.option("--bbox", metavar="W,S,E,N", help="Only the cells in this box, in degrees.")
@click.option("--place", metavar="NAME", help="Or in the box around a country, region or Chinese prefecture.")
@click.option("--years", type=Ranges.parse, metavar="LIST", help="Only these years: 2000,2015-2020.")
@click.option("--day", type=_day, metavar="MM-DD", help="On a time axis, each year's raster nearest to this day.")
@click.option("--neighbours", type=click.Choice([4, 8]), default=8, show_default=True, help="With 8, corners join.")
@click.option("--common-area", is_flag=True, help="Only cells with data in every year, on the coarsest grid.")
@click.option("--max-cells", default=50_000_000, show_default=True, metavar="N", help="The limit for one year.")
@click.option("--plot", type=options.OUTPUT, help="Also draw the maps and the series, as PNG, SVG or PDF.")
@click.option("--csv", is_flag=True, help="Print CSV.")
@options.fetching
@options.as_json
def vegetation(neighbours: int, common_area: bool, plot: Path | None, csv: bool, as_json: bool, **asked: Any) -> None:
    """Measure vegetation cover, patches and their shape, in a raster a year.

    The rasters are GeoTIFF files, or WCS coverages: one with a time axis, or one for each year.
    A raster's year comes from its name, unless YEAR= is put before it.
    """
    _require_extra()
    _check_usage(csv and as_json, **asked)
    # PROJ can be set to download datum grids, and only `net` may open a connection.
    os.environ["PROJ_NETWORK"] = "OFF"
    # GDAL's remarks on a damaged file would bury our one line about it.
    logging.getLogger("rasterio").setLevel(logging.ERROR)
    from geosearch.vegetation import figures, series, tables
    from geosearch.vegetation.plot import draw, require_format
    from geosearch.vegetation.rules import Classes, Ndvi

    if plot:
        require_format(plot)
    rule = Classes(asked["classes"]) if asked["classes"] else Ndvi(asked["ndvi"], asked["scale"], asked["offset"])
    covers = series.as_series(_read(rule, **asked), common_area)
    measured = [figures.measure(cover, neighbours) for cover in covers]
    if csv:
        click.echo(tables.as_csv(measured), nl=False)
    elif as_json:
        for year in measured:
            print_json(year)
    else:
        print_lines(tables.as_lines(measured))
    for note in series.notes_on(covers, asked["years"]):
        tell(note)
    if plot:
        draw(plot, f"Vegetation as {rule}", covers, measured)


def _require_extra() -> None:
    if missing := [name for name in ("rasterio", "matplotlib") if not find_spec(name)]:
        raise GeosearchError(f"this command needs {' and '.join(missing)}: pip install 'geosearch[vegetation]'")


def _check_usage(two_formats: bool, ndvi: float | None, **asked: Any) -> None:
    mistakes = {
        "give either GeoTIFF files, or --layer ID, or --wcs URL with --coverage NAME": (
            sum(bool(asked[kind]) for kind in ("files", "layers", "wcs")) != 1
            or bool(asked["wcs"]) != bool(asked["coverages"])
        ),
        "say what counts as vegetation, with either --classes or --ndvi": (asked["classes"] is None) == (ndvi is None),
        "--ndvi lies between -1 and 1, also where the raster's values are scaled": abs(ndvi or 0) > 1,
        "--scale and --offset go with --ndvi": ndvi is None and (asked["scale"], asked["offset"]) != (None, None),
        "give either --csv or --json": two_formats,
    }
    for advice, is_made in mistakes.items():
        if is_made:
            raise click.UsageError(advice)


def _read(
    rule: "Rule",
    files: Sequence[Source],
    layers: Sequence[Source],
    wcs: str | None,
    years: Ranges | None,
    **asked: Any,
) -> Iterable["Cover"]:
    from geosearch.vegetation.files import covers_in_files
    from geosearch.vegetation.rasters import Selection

    box, place = named_box(asked["bbox"], asked["place"])
    if place:
        tell(f"{place.label} stands for the box around it, {box_text(box)}")
    selection = Selection(box, asked["band"], asked["nodata"], asked["max_cells"])
    if files:
        return covers_in_files(files, years, selection, rule)

    from geosearch.vegetation.wcs.client import Order
    from geosearch.vegetation.wcs.servers import covers_at, covers_of_layers
    from geosearch.vegetation.wcs.timing import Timing

    settings = load_settings(delay=asked["delay"], allow_network=asked["allow_network"])
    order = Order(Timing(years, asked["day"]), selection, rule, asked["wcs_version"])
    if wcs:
        return asyncio.run(_gather(covers_at(settings, wcs, per_year(asked["coverages"], years), order)))
    return asyncio.run(_gather(covers_of_layers(settings, layers, order)))


async def _gather(arriving: AsyncIterator["Cover"]) -> list["Cover"]:
    covers = []
    with Progress() as progress:
        async for cover in arriving:
            progress.show(f"Fetched {cover.year}")
            covers.append(cover)
    return covers
