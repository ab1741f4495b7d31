"""Checks 5,000 services on 200 loopback hosts, beside OWSLib asking the same of them in as many threads.

python benchmarks/checking.py
"""

import asyncio
import json
import socket
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from multiprocessing import Event, Process
from pathlib import Path

from aiohttp import web
from owslib.wms import WebMapService
from testweb import NETWORK, fresh_geosearch

HOSTS, SERVICES_A_HOST, THREADS = 200, 25, 16
QUICK, SLOW = 0.02, 0.3


def is_slow(number):
    return number % 25 == 7


def layer_count(number):
    return 2000 if number % 250 == 0 else 200 if number % 25 == 3 else 10


@cache
def layers(count):
    box = '<LatLonBoundingBox minx="110" miny="31" maxx="116" maxy="36"/>'
    abstract = f"<Abstract>{'Soil moisture by county. ' * 12}</Abstract>"
    return "".join(f"<Layer><Name>l{n}</Name><Title>Layer {n}</Title>{abstract}{box}</Layer>" for n in range(count))


async def answer(request):
    number = int(request.match_info["number"])
    await asyncio.sleep(SLOW if is_slow(number) else QUICK)
    if "getmap" in request.query_string.lower():
        return web.Response(body=b"\x89PNG\r\n\x1a\n", content_type="image/png")
    here = f'<OnlineResource xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="{request.url.with_query(None)}"/>'
    document = (
        f'<WMT_MS_Capabilities version="1.1.1"><Service><Name>OGC:WMS</Name><Title>Service {number}</Title>{here}'
        f"</Service><Capability><Request><GetMap><Format>image/png</Format><DCPType><HTTP><Get>{here}</Get></HTTP>"
        "</DCPType></GetMap></Request><Exception><Format>text/xml</Format></Exception>"
        f"<Layer><Title>All</Title><SRS>EPSG:4326</SRS>{layers(layer_count(number))}</Layer></Capability>"
        "</WMT_MS_Capabilities>"
    )
    return web.Response(text=document, content_type="text/xml")


def serve(hosts, port, ready):
    app = web.Application()
    app.router.add_get("/{number}/wms", answer)
    web.run_app(app, host=hosts, port=port, print=lambda _: ready.set(), access_log=None)


def by_owslib(url):
    began = time.perf_counter()
    service = WebMapService(url)
    seconds = time.perf_counter() - began
    service.getmap(layers=["l0"], srs="EPSG:4326", bbox=(110, 31, 116, 36), size=(64, 64), format="image/png")
    return "slow" if seconds > 0.2 else "fast"


def report(name, urls, check):
    began = time.perf_counter()
    health = check()
    seconds = time.perf_counter() - began
    quick = Counter(health[url] for number, url in enumerate(urls) if not is_slow(number))
    slow = Counter(health[url] for number, url in enumerate(urls) if is_slow(number))
    print(
        f"{name:<34} {len(urls) / seconds:4.0f} services/s; fast called slow {quick['slow'] / quick.total():.2%};"
        f" slow called slow {slow['slow'] / slow.total():.0%}; all: {dict(quick + slow)}",
        flush=True,
    )


def main():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    hosts = [f"127.1.0.{number + 1}" for number in range(HOSTS)]
    urls = [f"http://{hosts[n // SERVICES_A_HOST]}:{port}/{n}/wms" for n in range(HOSTS * SERVICES_A_HOST)]
    ready = Event()
    server = Process(target=serve, args=(hosts, port, ready), daemon=True)
    server.start()
    ready.wait()
    with fresh_geosearch() as geosearch, tempfile.TemporaryDirectory() as folder:

        def check(*words):
            rows = map(json.loads, geosearch("check", "--json", *NETWORK, *words).splitlines())
            return {row["url"]: row["health"] for row in rows}

        dump, addresses = Path(folder, "dump"), Path(folder, "addresses")
        dump.write_text("\n".join(json.dumps({"type": "WMS", "url": url, "title": ""}) for url in urls))
        addresses.write_text("\n".join(urls))
        geosearch("import", dump)
        report("check, storing every layer anew", urls, check)
        report("check, with nothing changed", urls, check)
        report("check --urls", urls, lambda: check("--urls", addresses))
    with ThreadPoolExecutor(THREADS) as threads:
        report("OWSLib", urls, lambda: dict(zip(urls, threads.map(by_owslib, urls), strict=True)))
    server.terminate()


if __name__ == "__main__":
    main()
