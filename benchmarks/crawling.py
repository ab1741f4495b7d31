"""Requests a second on the test web: geosearch, storing everything, beside a Scrapy CrawlSpider."""

import argparse
import subprocess
import sys
import threading
import time
from pathlib import Path

from testweb import NETWORK, fresh_geosearch, serving


def measure(web, name, crawl):
    """Requests are counted by the server. The steady rate leaves out start-up, and the wait for a page that hangs."""
    web.ask("/reset")
    counts = []
    crawling = threading.Thread(target=crawl)
    start = time.monotonic()
    crawling.start()
    while crawling.is_alive():
        crawling.join(0.25)
        counts.append((time.monotonic() - start, web.ask("/")["counts"].get("requests", 0)))
    seconds, requests = counts[-1]
    (begin, before), (end, after) = (next(c for c in counts if c[1] >= share * requests) for share in (0.01, 0.99))
    rates = requests / seconds, (after - before) / (end - begin)
    at_once = web.ask("/")["most_at_once_on_a_host"]
    print(
        f"{name:10} {requests:6} requests {seconds:5.1f} s  whole {rates[0]:4.0f}/s  steady {rates[1]:4.0f}/s", end=""
    )
    print(f"  at once on a host: {at_once}")
    return rates


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("testweb", type=Path, help="the test web's folder")
    parser.add_argument("--scrapy-python", default=sys.executable, help="a Python that has Scrapy")
    parser.add_argument("--requests", default="10000")
    parser.add_argument("--seed", default="1")
    args = parser.parse_args()
    spider = [args.scrapy_python, Path(__file__).with_name("scrapy_spider.py"), args.requests]
    # Both spend the whole budget: geosearch would otherwise stop when little is left to find.
    with serving(args.testweb, "--latency", 0.02, "--seed", args.seed) as web, fresh_geosearch(min_weight=0) as run:
        ours = measure(web, "geosearch", lambda: run("crawl", *web.seeds, "--max-requests", args.requests, *NETWORK))
        theirs = measure(web, "Scrapy", lambda: subprocess.run([*spider, *web.seeds], check=True))
    print(f"ratio: whole {ours[0] / theirs[0]:.2f}, steady {ours[1] / theirs[1]:.2f}")


if __name__ == "__main__":
    main()
