import os

import pytest

# The tests already run on every core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def private_register(tmp_path_factory, monkeypatch):
    """The files that tests write are not remembered in the developer's own cache folder."""
    monkeypatch.setattr("segment.io.ownership._register", tmp_path_factory.getbasetemp)
