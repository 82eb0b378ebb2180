import pytest


@pytest.fixture(autouse=True)
def private_register(tmp_path_factory, monkeypatch):
    """The files that tests write are not remembered in the developer's own cache folder."""
    monkeypatch.setattr("segment.io.ownership._register", tmp_path_factory.getbasetemp)
