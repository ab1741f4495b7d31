import pytest

from geosearch.demo import sample_web


@pytest.fixture(scope="module")
def origin():
    with sample_web(0) as origin:
        yield origin
