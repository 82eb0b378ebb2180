"""Starts the page's server and a headless Chromium, and paints as a user would."""

import shutil
import threading
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from segment.draw.folder import Folder
from segment.draw.server import open_server

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


def find_chromium():
    return next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=find_chromium(), args=flags)


@contextmanager
def serving(job):
    """The address of a page for the job's photo or folder."""
    server, address = open_server(Folder(job))
    thread = threading.Thread(target=server.serve_forever, args=[0.01])
    thread.start()
    try:
        yield address
    finally:
        server.shutdown()
        thread.join()


def settle(page):
    page.wait_for_selector("#stage[aria-busy=false]")


def on_screen(page, x, y):
    """Where the image's point (x, y) is in the window."""
    return page.evaluate(
        """([x, y]) => {
            const canvas = document.getElementById("picture");
            const point = canvas.getContext("2d").getTransform().transformPoint({x, y});
            const {left, top} = canvas.getBoundingClientRect();
            return [left + point.x / devicePixelRatio, top + point.y / devicePixelRatio];
        }""",
        [x, y],
    )


def drag(page, *points, steps=2):
    """Drag the mouse through points of the image."""
    first, *others = (on_screen(page, *point) for point in points)
    page.mouse.move(*first)
    page.mouse.down()
    for place in others:
        page.mouse.move(*place, steps=steps)
    page.mouse.up()


def paint(page, key, *points):
    page.keyboard.press(key)
    drag(page, *points)
    settle(page)


def press(page, key):
    page.keyboard.press(key)
    settle(page)
