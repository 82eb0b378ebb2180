"""The time from the end of a stroke to the new overlay, in headless Chromium.

    python -m benchmarks.draw DATA

`DATA/grabcut` holds `images/` and `scribbles/`. Each photo opens with its scribbles, and gets more
strokes along them. The page itself keeps the time: from the pointer's release until the frame with
the new overlay and marks has been drawn. A large photo is answered on a small copy first, and
`Exact` is the median time until its full-size result shows. Every other stroke does not wait for
that, but comes while it is being solved.
"""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from playwright.sync_api import Browser

from benchmarks.cases import FOLDER, load_set, spread
from benchmarks.measuring import SEGMENT, print_table
from tests.draw.browsing import chromium, drag, find_chromium, press, settle

_WINDOW = 1440, 900
_PAUSE_MS = 350
_STOPWATCH = """() => {
    const stage = document.getElementById("stage");
    const timeUntil = (isOver) => new Promise((resolve) => {
        stage.addEventListener("pointerup", (event) => {
            const seconds = () => (performance.now() - event.timeStamp) / 1000;
            const observer = new MutationObserver(() => {
                if (stage.ariaBusy !== "false" || !isOver()) return;
                observer.disconnect();
                // A timer set within a frame fires once that frame has been drawn.
                setTimeout(() => resolve(seconds()));
            });
            observer.observe(stage, { attributes: true });
        }, { once: true });
    });
    window.taken = timeUntil(() => true);
    window.takenForExact = timeUntil(() => !stage.classList.contains("rough"));
}"""


@click.command()
@click.argument("data", type=FOLDER)
@click.option("--photos", default=5, show_default=True, help="How many photos, evenly spread.")
@click.option("--strokes", default=6, show_default=True, help="Timed strokes on each.")
@click.option("--method", default="color", show_default=True)
def main(data: Path, photos: int, strokes: int, method: str) -> None:
    if find_chromium() is None:
        raise click.ClickException("There is no browser: put chromium on PATH.")
    cases = spread(load_set(data, "grabcut sparse"), photos)
    rows = []
    with chromium() as browser:
        for name, megapixels in (("As they are", None), ("12 megapixels", 12)):
            seconds = []
            for case in (case.enlarged(megapixels) if megapixels else case for case in cases):
                with (
                    TemporaryDirectory() as scratch,
                    serving(case.write(Path(scratch))[0], method) as address,
                ):
                    seconds += time_strokes(browser, address, case.marks, strokes)
            first, exact = np.transpose(seconds)
            figures = *np.quantile(first, (0.5, 0.9, 1)), np.nanmedian(exact)
            rows.append([name, len(seconds), *(f"{figure:.2f}" for figure in figures)])
    print_table(["Seconds", "Strokes", "Median", "90%", "Worst", "Exact"], rows)


@contextmanager
def serving(photo: Path, method: str) -> Iterator[str]:
    """The address of the real command, in a process of its own."""
    words = ["draw", str(photo), "-o", str(photo.parent), "--method", method, "--no-browser"]
    with subprocess.Popen([SEGMENT, *words], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def time_strokes(
    browser: Browser, address: str, marks: np.ndarray, count: int
) -> list[tuple[float, float]]:
    """Short strokes that start on the scribbles, for the object and the background in turn."""
    random, reach = np.random.default_rng(0), max(marks.shape) / 50
    seconds = []
    with browser.new_page(viewport={"width": _WINDOW[0], "height": _WINDOW[1]}) as page:
        page.goto(address)
        settle(page)
        for number in range(count):
            label = number % 2 + 1
            y, x = random.choice(np.argwhere(marks == label)).tolist()
            press(page, str(label))
            page.evaluate(_STOPWATCH)
            drag(page, (x, y), (x + reach, y))
            first, exact = page.evaluate("window.taken"), np.nan
            if number % 2:
                page.wait_for_timeout(_PAUSE_MS)
            else:
                exact = page.evaluate("window.takenForExact")
            seconds.append((first, exact))
            if page.is_visible("#error"):
                raise click.ClickException(page.inner_text("#error"))
    return seconds


if __name__ == "__main__":
    main()
