from concurrent.futures import ThreadPoolExecutor

import pytest

from segment.batch import runner


@pytest.fixture
def in_process(monkeypatch):
    """Starting workers is most of a small batch's time; test_executors.py has real ones."""
    monkeypatch.setattr(runner, "LocalWorkers", lambda *_, **__: ThreadPoolExecutor(1))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
