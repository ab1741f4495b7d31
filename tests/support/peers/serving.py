"""Runs a peer in the current folder: a line of records comes in, and the server's address goes out."""

import json
import sys
from threading import Thread
from wsgiref.simple_server import make_server

PAGE_SIZE = 2


def serve(make_application, path):
    """Ends when standard input does, so that no server outlives the tests."""
    announcements, sys.stdout = sys.stdout, sys.stderr
    server = make_server("127.0.0.1", 0, None)
    sys.addaudithook(refuse_connections)
    address = f"http://127.0.0.1:{server.server_port}{path}"
    server.set_app(make_application(address, json.loads(sys.stdin.readline())))
    Thread(target=server.serve_forever, daemon=True).start()
    print(address, file=announcements, flush=True)
    sys.stdin.read()


def refuse_connections(event, args):
    if event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.connect", "socket.sendto"):
        raise OSError(f"a peer only answers, and may not call {event}")
