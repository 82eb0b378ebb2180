import os
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from segment.job import Job
from tests.cases import disc_photo, save
from tests.draw.browsing import chromium, find_chromium, serving, settle

_PATIENCE_MS = 60_000


@pytest.fixture(autouse=True)
def private_records(tmp_path, monkeypatch):
    """The ports of the tests' servers are not remembered in the developer's own cache folder."""
    monkeypatch.setattr("segment.draw.address._records", lambda: tmp_path / "cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def photo(tmp_path):
    return save(tmp_path / "photos" / "disc.png", disc_photo())


@pytest.fixture
def marks(photo):
    return photo.with_name("disc.marks.png")


@pytest.fixture
def draft(photo):
    return photo.parent / ".segment-draw" / "disc.png.json"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(scope="package")
def browser():
    if find_chromium() is None:
        reason = "There is no browser for the page's tests: put chromium on PATH."
        if "CI" in os.environ:
            pytest.fail(reason)
        pytest.skip(reason)
    expect.set_options(timeout=_PATIENCE_MS)
    with chromium() as launched:
        yield launched


@pytest.fixture
def open_tab(browser):
    """Opens an address in a fresh profile. An error in a script fails the test."""
    errors = []
    with ExitStack() as stack:

        def opened(address, **device):
            device.setdefault("viewport", {"width": 760, "height": 520})
            page = stack.enter_context(browser.new_context(**device)).new_page()
            page.set_default_timeout(_PATIENCE_MS)
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(address)
            settle(page)
            return page

        yield opened
    assert errors == []


@pytest.fixture
def visit(open_tab, out):
    """Serves a photo or a folder, and opens its page."""
    with ExitStack() as stack:

        def visited(source, device=None, settings=None, **given):
            job = Job(source, None, out, **settings or {})
            return open_tab(stack.enter_context(serving(job, **given)), **device or {})

        yield visited
