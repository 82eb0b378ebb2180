"""Starts the page's server and a headless Chromium, and paints as a user would."""

import json
import shutil
import threading
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from segment.draw.folder import Folder
from segment.draw.server import open_server

INSIDE = (27.5, 24.5), (37.5, 24.5)
OUTSIDE = (60.5, 4.5), (4.5, 4.5), (4.5, 44.5), (60.5, 44.5)
_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


def find_chromium():
    return next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=find_chromium(), args=flags)


@contextmanager
def serving(job, **given):
    """The address of a page for the job's photo or folder."""
    server, address = open_server(Folder(job, **given))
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


def paint_both(page):
    paint(page, "1", *INSIDE)
    paint(page, "2", *OUTSIDE)


def name_class(page, typed):
    page.keyboard.press("c")
    page.keyboard.type(typed)
    press(page, "Enter")


def touch(page, *steps):
    """Each step is "Start", "Move" or "End", and the points of the image under the fingers."""
    session = page.context.new_cdp_session(page)
    placed = [(kind, [on_screen(page, *at) for at in points]) for kind, points in steps]
    for seconds, (kind, places) in enumerate(placed):
        fingers = [{"x": x, "y": y, "id": at} for at, (x, y) in enumerate(places)]
        event = {"type": f"touch{kind}", "touchPoints": fingers, "timestamp": time.time() + seconds}
        session.send("Input.dispatchTouchEvent", event)
    settle(page)


def hold(page, part):
    """Keeps back the answer to the next request whose address has this part."""
    page.evaluate(
        """(part) => {
            const original = fetch;
            window.fetch = async (address, options) => {
                if (!address.includes(part)) return original(address, options);
                window.fetch = original;
                const answer = await original(address, options);
                await new Promise((resolve) => (window.release = resolve));
                return answer;
            };
        }""",
        part,
    )


def wait_until_held(page):
    page.wait_for_function("() => 'release' in window")


def release(page):
    wait_until_held(page)
    page.evaluate("() => release()")


def shown(page, canvas="picture"):
    return page.evaluate("id => document.getElementById(id).toDataURL()", canvas)


def color_at(page, x, y, canvas="picture"):
    """The RGBA on screen at a point of the image."""
    return page.evaluate(
        """([x, y, id]) => {
            const context = document.getElementById(id).getContext("2d");
            const point = context.getTransform().transformPoint({x, y});
            return [...context.getImageData(point.x, point.y, 1, 1).data];
        }""",
        [x, y, canvas],
    )


def brushes(page):
    return page.locator("#brushes span + span")


def stored(photo):
    """The unsaved edits on disk."""
    draft = photo.parent / ".segment-draw" / f"{photo.name}.json"
    return json.loads(draft.read_bytes())["strokes"] if draft.exists() else []
