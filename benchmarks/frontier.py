"""The crawling process's memory, and the database's size, while the frontier grows to a million addresses."""

import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
from testweb import fresh_geosearch

LINKS_ON_A_PAGE = 500
PAGES = 2000


class EverMoreLinks(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    served = 0

    def do_GET(self):
        page = EverMoreLinks.served = EverMoreLinks.served + 1
        body = "".join(f'<a href="/news/{page}/{n}">Story {n}</a>' for n in range(LINKS_ON_A_PAGE)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


def main():
    servers = [ThreadingHTTPServer((f"127.0.0.{number}", 0), EverMoreLinks) for number in range(1, 9)]
    for server in servers:
        threading.Thread(target=server.serve_forever, daemon=True).start()
    seeds = ["http://{}:{}/".format(*server.server_address) for server in servers]
    with fresh_geosearch(min_weight=0) as run:
        command = [sys.executable, "-m", "geosearch", "crawl", *seeds, "--delay", "0", "--max-requests", str(PAGES + 8)]
        start, reported = time.monotonic(), 0
        with subprocess.Popen(command, env=run.environment, stderr=subprocess.DEVNULL) as crawl:
            while crawl.poll() is None:
                if (tenths := EverMoreLinks.served * 10 // PAGES) > reported:
                    reported, memory = tenths, psutil.Process(crawl.pid).memory_info().rss
                    addresses = EverMoreLinks.served * LINKS_ON_A_PAGE
                    print(
                        f"{addresses:9,} addresses {time.monotonic() - start:5.0f} s {memory / 1e6:5.0f} MB", flush=True
                    )
                time.sleep(0.1)
        tables = Path(run.environment["GEOSEARCH_HOME"], "postgres/data/base")
        print(f"database: {sum(file.stat().st_size for file in tables.rglob('*')) / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
