"""Time reading 12-megapixel marks against decoding the photo and the marks."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.cases import sample_case
from benchmarks.measuring import print_table, timed
from segment.colors import label_color
from segment.io.photos import read_photo
from segment.marks.reading import read_marks

# In shares of the width and the height.
_STROKES = {
    1: [(0.35, 0.33), (0.55, 0.4), (0.5, 0.67), (0.4, 0.53)],
    2: [(0.05, 0.07), (0.95, 0.1), (0.92, 0.93), (0.08, 0.9)],
}


def save_marks_every_way(photo_path: Path, folder: Path) -> list[Path]:
    """One set of strokes, as editors save it."""
    photo = Image.open(photo_path).convert("RGBA")
    indexed = Image.new("P", (photo.width // 2, photo.height // 2))
    indexed.putpalette([channel for label in range(256) for channel in label_color(label)])
    for label, points in _STROKES.items():
        line = np.multiply(points, indexed.size).ravel().tolist()
        ImageDraw.Draw(indexed).line(line, fill=label, width=max(photo.width // 250, 4))
    indexed.info["transparency"] = 0
    layer = indexed.convert("RGBA").resize(photo.size, Image.Resampling.BILINEAR)
    del indexed.info["transparency"]
    highlighter = layer.copy()
    highlighter.putalpha(layer.getchannel("A").point(lambda alpha: alpha // 2))
    white = Image.new("RGBA", photo.size, "white")
    files = {
        "indexed.png": indexed.resize(photo.size),
        "layer.png": layer,
        "on-white.png": Image.alpha_composite(white, layer).convert("RGB"),
        "on-white.jpg": Image.alpha_composite(white, layer).convert("RGB"),
        "on-photo.png": Image.alpha_composite(photo, layer).convert("RGB"),
        "on-photo.jpg": Image.alpha_composite(photo, layer).convert("RGB"),
        "highlighter.png": Image.alpha_composite(photo, highlighter).convert("RGB"),
    }
    for name, image in files.items():
        image.save(folder / name, quality=90, compress_level=1)
    return [folder / name for name in files]


def decode(*paths: Path) -> list[np.ndarray]:
    """The baseline: Pillow's pixels as arrays."""
    return [np.asarray(Image.open(path)) for path in paths]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        photo = sample_case("coffee").enlarged(12).write(Path(scratch))[0]
        print_table(
            ["Marks", "Decode both files, s", "Read the marks, s", "Ratio"],
            (compare(photo, marks) for marks in save_marks_every_way(photo, Path(scratch))),
        )


def compare(photo: Path, marks: Path) -> list[str]:
    decoding = timed(decode, photo, marks, repeats=3).seconds
    reading = timed(read_marks, marks, read_photo(photo), repeats=3).seconds
    return [marks.name, *(f"{figure:.2f}" for figure in (decoding, reading, reading / decoding))]


if __name__ == "__main__":
    main()
