import os
from contextlib import ExitStack

import pytest

from segment.job import Job
from tests.cases import disc_photo, save
from tests.draw.browsing import chromium, find_chromium, serving, settle


@pytest.fixture
def photo(tmp_path):
    return save(tmp_path / "photos" / "disc.png", disc_photo())


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(scope="module")
def browser():
    if find_chromium() is None:
        reason = "There is no browser for the page's tests: put chromium on PATH."
        if "CI" in os.environ:
            pytest.fail(reason)
        pytest.skip(reason)
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, out):
    """Serves a photo or a folder, and opens its page. An error in a script fails the test."""
    errors = []
    with ExitStack() as stack:

        def open_page(source, **device):
            address = stack.enter_context(serving(Job(source, None, out)))
            device.setdefault("viewport", {"width": 1000, "height": 640})
            page = stack.enter_context(browser.new_context(**device)).new_page()
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(address)
            settle(page)
            return page

        yield open_page
    assert errors == []
