"""A real pygeoapi and a real pycsw on loopback, each giving at most two records a page."""

import json
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

PEERS = Path(__file__).with_name("peers")
# They need older libraries than geosearch does.
PYTHON = Path(__file__).parents[2] / ".venv/peers/bin/python"


@pytest.fixture
def pygeoapi(tmp_path_factory):
    """Takes a list of (title, protocol, url), and returns the address of a landing page.

    The collection `catalogue` holds a record for each, and `fields` is a collection of features in Henan.
    """
    yield from starter("pygeoapi", tmp_path_factory)


@pytest.fixture
def pycsw(tmp_path_factory):
    """Takes a list of (title, protocol, url), and returns the address of a CSW that holds a record for each."""
    yield from starter("pycsw", tmp_path_factory)


def starter(name, tmp_path_factory):
    if not PYTHON.exists():
        pytest.skip(f"needs {name}, which `make test` installs")
    with ExitStack() as servers:
        yield lambda records: servers.enter_context(running(name, records, tmp_path_factory.mktemp(name)))


@contextmanager
def running(name, records, folder):
    command = [PYTHON, "-B", "-E", PEERS / f"run_{name}.py"]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        try:
            print(json.dumps(list(records)), file=server.stdin, flush=True)
            address = server.stdout.readline().strip()
            assert address, f"{name} did not start"
            yield address
        finally:
            server.kill()
