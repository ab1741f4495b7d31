import pytest

from geosearch.health import step


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(step, "PAUSES_BEFORE_RETRY", (0.01, 0.01, 0.01))
