"""The time from the end of a stroke to the new overlay, in headless Chromium.

    python -m benchmarks.draw DATA

`DATA/grabcut` holds `images/` and `scribbles/`. Each photo opens with its scribbles, and gets more
strokes along them. The page itself keeps the time: from the pointer's release until the frame with
the new overlay has been drawn.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import Image
from playwright.sync_api import Browser

from segment.files.pairing import Pair, pair_folder
from tests.draw.browsing import chromium, drag, find_chromium, press, settle

_WINDOW = 1440, 900
_LARGE = 12e6
_STOPWATCH = """() => {
    const stage = document.getElementById("stage");
    window.taken = new Promise((resolve) => stage.addEventListener("pointerup", (event) => {
        // A timer set within a frame fires once that frame has been drawn.
        const stop = () => setTimeout(() => resolve((performance.now() - event.timeStamp) / 1000));
        const observer = new MutationObserver(() => {
            if (stage.ariaBusy === "false") observer.disconnect(), stop();
        });
        observer.observe(stage, { attributeFilter: ["aria-busy"] });
    }, { once: true }));
}"""


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--photos", default=5, show_default=True, help="How many photos, evenly spread.")
@click.option("--strokes", default=6, show_default=True, help="Timed strokes on each.")
@click.option("--method", default="color", show_default=True)
def main(data: Path, photos: int, strokes: int, method: str) -> None:
    if find_chromium() is None:
        raise click.ClickException("There is no browser: put chromium on PATH.")
    pairs = pair_folder(data / "grabcut" / "images", data / "grabcut" / "scribbles").pairs
    pairs = pairs[:: max(len(pairs) // photos, 1)][:photos]
    print(f"{'Seconds':16}{'strokes':>8}{'median':>8}{'90%':>8}{'worst':>8}{'target':>8}")
    with chromium() as browser:
        for name, pixels, target in (("bench photo", None, 0.3), ("12 megapixels", _LARGE, 0.6)):
            seconds = []
            for pair in pairs:
                with TemporaryDirectory() as scratch:
                    photo, marks = copy_case(pair, pixels, Path(scratch))
                    with serving(photo, method) as address:
                        seconds += time_strokes(browser, address, marks, strokes)
            figures = (*np.quantile(seconds, (0.5, 0.9, 1)), target)
            print(f"{name:16}{len(seconds):8}" + "".join(f"{one:8.3f}" for one in figures))


def copy_case(pair: Pair, pixels: float | None, folder: Path) -> tuple[Path, np.ndarray]:
    """The photo with its marks beside it, enlarged to so many pixels if given."""
    photo, marks = Image.open(pair.photo).convert("RGB"), Image.open(str(pair.marks))
    scale = (pixels / (photo.width * photo.height)) ** 0.5 if pixels else 1
    size = round(photo.width * scale), round(photo.height * scale)
    photo.resize(size, Image.Resampling.BICUBIC).save(folder / "photo.png", compress_level=1)
    enlarged = marks.resize(size, Image.Resampling.NEAREST)
    enlarged.save(folder / "photo.marks.png")
    return folder / "photo.png", np.asarray(enlarged)


@contextmanager
def serving(photo: Path, method: str) -> Iterator[str]:
    """The address of the real command, in a process of its own."""
    words = ["draw", str(photo), "-o", str(photo.parent), "--method", method, "--no-browser"]
    command = [sys.executable, "-m", "segment", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def time_strokes(browser: Browser, address: str, marks: np.ndarray, count: int) -> list[float]:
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
            seconds.append(page.evaluate("window.taken"))
            if page.is_visible("#error"):
                raise click.ClickException(page.inner_text("#error"))
    return seconds


if __name__ == "__main__":
    main()
