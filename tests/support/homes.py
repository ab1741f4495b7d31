"""Data folders for tests. As root, pytest's `tmp_path` lies under folders that the database's user can't pass."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def temporary_home():
    """For fixtures that outlive one test."""
    with tempfile.TemporaryDirectory(prefix="geosearch-home-", dir="/tmp") as folder:
        yield Path(folder).resolve()


@pytest.fixture
def home():
    with temporary_home() as folder:
        yield folder
