"""Runs `serve` and two more workers on the test web, and kills the workers and the database at random.

They crawl, check, collect, notify and answer searches all at once. At the end, what is stored and what was sent are
held against what the servers gave. The exit status is 1 if anything was lost or doubled.

    python benchmarks/strain.py TESTWEB --minutes 20
"""

import argparse
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from statistics import median, quantiles
from threading import Event, Thread
from urllib.request import urlopen

import psutil
from testweb import fresh_geosearch, serving

SETTINGS = {
    "allow_network": "127.0.0.0/8",
    "delay": 0.3,
    "concurrency": 5,
    "health_schedule": "*/2 * * * *",
    "capabilities_schedule": "*/5 * * * *",
    "rediscovery_schedule": "*/8 * * * *",
    "collection_schedule": "* * * * * */15",
    "notify_interval": 5,
}
PAPERS, SECONDS_AN_ARTICLE, ON_A_PAGE = 3, 4, 10
SECONDS_BETWEEN_KILLS = 15, 45
SEARCHES = ["q=soil", "q=water&bbox=-20,30,40,70", "bbox=100,20,125,45", "topic=crops", "q=map"]


class Press(ThreadingHTTPServer):
    """A news site that keeps publishing, and a webhook that keeps what it is sent."""

    def __init__(self, host):
        super().__init__((host, 0), Desk)
        self.origin, self.published, self.received = f"http://{host}:{self.server_address[1]}", 1, []
        Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request, client_address):
        """Its clients are being killed."""

    def articles(self):
        return [f"{self.origin}/news/{10_000 + number}.html" for number in range(self.published)]


class Desk(BaseHTTPRequestHandler):
    def do_GET(self):
        if article := re.fullmatch(r"/news/(\d+)\.html", self.path):
            words = " ".join(f"w{Random(f'{self.server.origin}{article[1]}{n}').randrange(9999)}" for n in range(60))
            self.answer(f"<h1>Bulletin number {article[1]}</h1><article><p>Locusts in Kenya. {words}</p></article>")
        else:
            page = int(self.path.partition("page=")[2] or 1)
            rest = self.server.articles()[::-1][(page - 1) * ON_A_PAGE :]
            items = "".join(
                f'<li><a href="{url}">Bulletin number {url[-10:-5]} from the field</a>' for url in rest[:ON_A_PAGE]
            )
            self.answer(f"<ul>{items}</ul>" + f'<a href="?page={page + 1}">Next</a>' * (len(rest) > ON_A_PAGE))

    def do_POST(self):
        self.server.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.answer("")

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"<html><body>{body}</body></html>".encode())

    def log_message(self, *words):
        pass


def keep_publishing(papers, stop):
    while not stop.wait(SECONDS_AN_ARTICLE):
        for paper in papers:
            paper.published += 1


def keep_searching(port, stop, timings):
    """Notes when each search began, and its seconds or None."""
    while not stop.wait(0.2):
        began, seconds = time.monotonic(), None
        with (
            suppress(OSError),
            urlopen(f"http://127.0.0.1:{port}/search?{SEARCHES[len(timings) % len(SEARCHES)]}") as answer,
        ):
            answer.read()
            seconds = time.monotonic() - began
        timings.append((began, seconds))


def strain(start, server, home, minutes, chance):
    """Return the kills by kind, and the times with the memory of `serve`, which is never killed."""
    workers = [start("worker"), start("worker")]
    kills, memory, end = Counter(), [], time.monotonic() + 60 * minutes
    while (left := end - time.monotonic()) > 0:
        time.sleep(min(left, chance.uniform(*SECONDS_BETWEEN_KILLS)))
        memory.append((time.monotonic(), psutil.Process(server.pid).memory_info().rss / 2**20))
        if (victim := chance.randrange(3)) < 2:
            workers[victim].kill()
            workers[victim] = start("worker")
        else:
            with suppress(FileNotFoundError, ProcessLookupError):
                os.kill(int((home / "postgres/data/postmaster.pid").read_text().split()[0]), signal.SIGKILL)
        kills["worker" if victim < 2 else "database"] += 1
    return kills, memory


def report_quarters(timings, memory):
    first, span = timings[0][0], (timings[-1][0] - timings[0][0]) / 4
    for quarter in range(4):
        start, end = first + quarter * span, first + (quarter + 1) * span
        searches = [seconds for at, seconds in timings if start <= at <= end]
        answered = [1000 * seconds for seconds in searches if seconds]
        megabytes = max((size for at, size in memory if start <= at <= end), default=0)
        print(
            f"quarter {quarter + 1}: search p50 {median(answered):.0f} ms, p95 {quantiles(answered, n=20)[-1]:.0f} ms,"
            f" {len(searches) - len(answered)} of {len(searches)} unanswered; serve {megabytes:.0f} MB"
        )


def account(geosearch, truth, papers, kills):
    services = [json.loads(line) for line in geosearch("export").splitlines()]
    stored = Counter(tag for service in services for tag in re.findall(r"tw\d{5}x", service["title"] or ""))
    published = [url for paper in papers for url in paper.articles()]
    alerts = [json.loads(line) for line in geosearch("alerts", "--json").splitlines()]
    raised = Counter(alert["url"] for alert in alerts if alert["kind"] == "article")
    messages = [message["message"] for message in papers[0].received]
    sent = Counter(url for message in messages for url in re.findall(r"^  (http\S+/news/\S+)$", message, re.MULTILINE))
    repeats = sum(any(sent[url] > 1 for url in re.findall(r"http\S+", message)) for message in messages) // 2
    print(f"Killed: {dict(kills)}. Requests: {truth['counts']}, at most {truth['most_at_once_on_a_host']} on a host.")
    print(f"{len(services)} services, {len(published)} articles, {len(messages)} messages, {repeats} of them repeated")
    return {
        "services lost": len(truth["confirmed_at"].keys() - stored.keys()),
        "services doubled": stored.total() - len(stored),
        "services wrongly down": sum(service["health"] in ("dead", "broken", "restricted") for service in services),
        "articles with no alert": sum(url not in raised for url in published),
        "alerts doubled": raised.total() - len(raised),
        "alerts never sent": sum(url not in sent for url in raised),
        "repeats that no kill explains": max(0, repeats - kills.total()),
        "forbidden requests": truth["counts"].get("disallowed", 0),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("testweb", type=Path)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    papers, stop, timings = [Press(f"127.2.0.{number + 1}") for number in range(PAPERS)], Event(), []
    with (
        serving(arguments.testweb, "--seed", arguments.seed) as web,
        fresh_geosearch(**SETTINGS) as geosearch,
        ExitStack() as running,
    ):

        def start(*words):
            process = running.enter_context(
                subprocess.Popen([sys.executable, "-m", "geosearch", *words], env=geosearch.environment)
            )
            running.callback(process.terminate)
            return process

        geosearch("watch", "add", "locusts", "--concept", "locust", "--outages", "--notify", f"{papers[0].origin}/hook")
        for paper in papers:
            geosearch("source", "add", f"{paper.origin}/list")
        server = start("serve", "--port", str(port), *web.seeds)
        Thread(target=keep_publishing, args=(papers, stop), daemon=True).start()
        Thread(target=keep_searching, args=(port, stop, timings), daemon=True).start()
        home = Path(geosearch.environment["GEOSEARCH_HOME"])
        kills, memory = strain(start, server, home, arguments.minutes, Random(arguments.seed))
        stop.set()
        time.sleep(60)  # for the workers to catch up by themselves
        running.close()
        report_quarters(timings, memory)
        faults = account(geosearch, web.ask("/truth"), papers, kills)
    print(faults)
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    main()
