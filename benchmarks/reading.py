"""Times the capabilities reader on very large documents, then against OWSLib on a folder of real ones."""

import argparse
import json
import logging
import resource
import sys
import threading
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from geosearch.ogc.reader import read_service
from geosearch.ogc.records import NotAService, Service

ROUNDS = 5
LAYERS = 100_000
LAYER_BYTES = 1_000


def compare(folder: Path) -> None:
    """Only documents that both read from their bytes alone count, each with its best of several rounds."""
    timings: dict[str, list[tuple[int, float, float]]] = defaultdict(list)
    left_out = 0
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        data = path.read_bytes()
        try:
            service = read_service(data)
        except NotAService:
            continue
        if theirs := owslib_reader(service, data):
            row = len(data), best_time(partial(read_service, data)), best_time(theirs)
            timings[service.type].append(row)
        else:
            left_out += 1
    timings["all"] = [row for rows in timings.values() for row in rows]

    print("kind   documents     MB  geosearch s  OWSLib s  ratio")
    for kind, rows in timings.items():
        size, our_time, their_time = map(sum, zip(*rows, strict=True))
        ratio = their_time / our_time
        print(f"{kind:6} {len(rows):9} {size / 1e6:6.1f} {our_time:12.3f} {their_time:9.3f} {ratio:6.1f}")
    print(f"left out: {left_out} services that OWSLib does not read from their bytes\n")


def owslib_reader(service: Service, data: bytes) -> Callable[[], object] | None:
    """OWSLib has to be told the kind and version, which it gets for free here."""
    # Importing OWSLib replaces lxml's default parser and takes memory, so the large documents are read without it.
    from owslib.wcs import WebCoverageService
    from owslib.wfs import WebFeatureService
    from owslib.wms import WebMapService
    from owslib.wmts import WebMapTileService

    clients = {"WMS": WebMapService, "WFS": WebFeatureService, "WMTS": WebMapTileService, "WCS": WebCoverageService}
    try:
        read = partial(clients[service.type], "http://maps.invalid/", version=service.version, xml=data)
        return read if read() is not None else None
    except Exception:  # noqa: BLE001 (it fails in every way there is)
        return None


def refuse_network(event: str, _: object) -> None:
    if event in ("socket.getaddrinfo", "socket.connect"):
        raise OSError("the benchmark fetches nothing")


def best_time(read: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        read()
        return time.process_time() - start

    return min(once() for _ in range(ROUNDS))


def large_wms() -> Iterator[str]:
    yield '<WMS_Capabilities version="1.3.0" xmlns="http://www.opengis.net/wms"><Capability><Layer>'
    for number in range(LAYERS):
        west, south = corner(number)
        yield padded(
            f"<Layer><Name>farm:plot{number}</Name><Title>Plot {number}</Title><Abstract>…</Abstract>"
            "<KeywordList><Keyword>wheat</Keyword><Keyword>soil</Keyword></KeywordList>"
            "<CRS>EPSG:4326</CRS><CRS>EPSG:3857</CRS><EX_GeographicBoundingBox>"
            f"<westBoundLongitude>{west}</westBoundLongitude><eastBoundLongitude>{west + 1}</eastBoundLongitude>"
            f"<southBoundLatitude>{south}</southBoundLatitude><northBoundLatitude>{south + 1}</northBoundLatitude>"
            f'</EX_GeographicBoundingBox><BoundingBox CRS="CRS:84" minx="{west}" miny="{south}" maxx="{west + 1}" '
            f'maxy="{south + 1}"/><Style><Name>default</Name><Title>Default</Title></Style></Layer>'
        )
    yield "</Layer></Capability></WMS_Capabilities>"


def large_collections() -> Iterator[str]:
    for number in range(LAYERS):
        west, south = corner(number)
        collection = {
            "id": f"plot{number}",
            "title": f"Plot {number}",
            "description": "…",
            "keywords": ["wheat", "soil"],
            "crs": ["http://www.opengis.net/def/crs/OGC/1.3/CRS84"],
            "extent": {"spatial": {"bbox": [[west, south, west + 1, south + 1]]}},
            "links": [
                {"rel": relation, "type": "application/json", "href": f"http://maps.invalid/plot{number}/{relation}"}
                for relation in ("self", "items", "alternate", "describedby")
            ],
        }
        yield ("," if number else '{"collections": [') + padded(json.dumps(collection, ensure_ascii=False))
    yield "]}"


def corner(number: int) -> tuple[int, int]:
    return number % 170, number % 80


def padded(layer: str) -> str:
    return layer.replace("…", ("Winter wheat. " * 100)[: LAYER_BYTES - len(layer) + 1])


def measure_large() -> None:
    print("kind       MB   layers  CPU s  added MB  longest stall ms")
    for generate in (large_wms, large_collections):
        # A fresh process for each, since a process only ever reports its highest use of memory.
        with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as process:
            path = Path(folder, "document")
            with path.open("w") as file:
                file.writelines(generate())
            print(process.submit(measure_file, path).result())
    print()


def measure_file(path: Path) -> str:
    data = path.read_bytes()
    done, waits = threading.Event(), [0.0]
    threading.Thread(target=watch_for_stalls, args=(done, waits), daemon=True).start()
    memory, start = peak_memory(), time.thread_time()
    service = read_service(data)
    seconds, added = time.thread_time() - start, peak_memory() - memory
    done.set()
    size, stall = len(data) / 1e6, max(waits) * 1000
    return f"{service.type:6} {size:6.1f} {len(service.layers):8} {seconds:6.1f} {added / 1e6:9.0f} {stall:17.0f}"


def watch_for_stalls(done: threading.Event, waits: list[float]) -> None:
    while not done.is_set():
        start = time.perf_counter()
        time.sleep(0.01)
        waits.append(time.perf_counter() - start - 0.01)


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="saved answers of map servers")
    folder = parser.parse_args().folder
    sys.addaudithook(refuse_network)
    warnings.simplefilter("ignore")
    logging.disable()
    # First, while this process is small: a child inherits its parent's highest use of memory.
    measure_large()
    compare(folder)


if __name__ == "__main__":
    main()
