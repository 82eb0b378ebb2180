"""Time reading 12-megapixel marks against decoding the photo and the marks.

Run as `python benchmarks/reading.py`. Times are CPU seconds, the best of three runs.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from skimage import data

from segment.files.colors import label_color
from segment.files.marks import read_marks
from segment.files.photos import read_photo

SIZE = (4000, 3000)
STROKES = {
    1: [(700, 500), (1100, 600), (1000, 1000), (800, 800)],
    2: [(100, 100), (1900, 150), (1850, 1400), (150, 1350)],
}


def write_files(folder: Path) -> tuple[Path, list[Path]]:
    """A photo with a camera's grain, and one set of strokes saved in several ways."""
    smooth = np.asarray(Image.fromarray(data.coffee()).resize(SIZE))
    grain = np.random.default_rng(0).normal(0, 3, (*SIZE[::-1], 1))
    Image.fromarray((smooth + grain).clip(0, 255).astype(np.uint8)).save(
        folder / "photo.jpg", quality=92
    )
    indexed = Image.new("P", (SIZE[0] // 2, SIZE[1] // 2))
    indexed.putpalette([channel for label in range(256) for channel in label_color(label)])
    for label, points in STROKES.items():
        ImageDraw.Draw(indexed).line(points, fill=label, width=16)
    indexed.info["transparency"] = 0
    layer = indexed.convert("RGBA").resize(SIZE, Image.Resampling.BILINEAR)
    del indexed.info["transparency"]
    highlighter = layer.copy()
    highlighter.putalpha(layer.getchannel("A").point(lambda alpha: alpha // 2))
    photo = Image.open(folder / "photo.jpg").convert("RGBA")
    white = Image.new("RGBA", SIZE, "white")
    files = {
        "indexed.png": indexed.resize(SIZE),
        "layer.png": layer,
        "on-white.png": Image.alpha_composite(white, layer).convert("RGB"),
        "on-white.jpg": Image.alpha_composite(white, layer).convert("RGB"),
        "on-photo.png": Image.alpha_composite(photo, layer).convert("RGB"),
        "on-photo.jpg": Image.alpha_composite(photo, layer).convert("RGB"),
        "highlighter.png": Image.alpha_composite(photo, highlighter).convert("RGB"),
    }
    for name, image in files.items():
        image.save(folder / name, quality=90, compress_level=1)
    return folder / "photo.jpg", [folder / name for name in files]


def cpu_seconds(work: Callable[[], object]) -> float:
    """The least CPU time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def decode(*paths: Path) -> list[np.ndarray]:
    """The baseline: Pillow's pixels as arrays."""
    return [np.asarray(Image.open(path)) for path in paths]


def main() -> None:
    """Print a Markdown table."""
    print("| Marks | Decode both files, s | Read the marks, s | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        photo_path, paths = write_files(Path(folder))
        photo = read_photo(photo_path)
        for path in paths:
            decoding = cpu_seconds(partial(decode, photo_path, path))
            reading = cpu_seconds(partial(read_marks, path, photo))
            print(f"| {path.name} | {decoding:.2f} | {reading:.2f} | {reading / decoding:.2f} |")


if __name__ == "__main__":
    main()
