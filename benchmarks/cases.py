"""The benchmark sets: folders of `images/`, `scribbles/` and `truth/`, paired by stem."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np
from PIL import Image

from segment.io.photos import read_photo
from segment.marks.reading import read_marks

SETS = {
    "grabcut sparse": ("grabcut", "scribbles"),
    "grabcut detailed": ("grabcut", "detailed"),
    "voc": ("voc", "scribbles"),
    "medical": ("medical", "scribbles"),
    "multi": ("multi", "scribbles"),
}
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_SAMPLES = Path(__file__).parents[1] / "sample_images"
_GRAIN = 3


@dataclass(frozen=True)
class Case:
    """Marks and truth are label images in which 0 is unmarked, or ignored."""

    name: str
    image: np.ndarray
    marks: np.ndarray
    truth: np.ndarray

    def enlarged(self, megapixels: float) -> "Case":
        """At another size, with a camera's grain: enlarging alone leaves a photo too clean."""
        scale = (megapixels * 1e6 / self.marks.size) ** 0.5
        size = round(self.marks.shape[1] * scale), round(self.marks.shape[0] * scale)
        smooth = np.asarray(Image.fromarray(self.image).resize(size))
        grain = np.random.default_rng(0).standard_normal(smooth.shape, np.float32) * _GRAIN
        marks, truth = (
            np.asarray(Image.fromarray(labels).resize(size, Image.Resampling.NEAREST))
            for labels in (self.marks, self.truth)
        )
        image = (smooth + grain).round().clip(0, 255).astype(np.uint8)
        return replace(self, image=image, marks=marks, truth=truth)

    def write(self, folder: Path) -> tuple[Path, Path]:
        """As a JPEG photo with its marks beside it."""
        photo, marks = folder / f"{self.name}.jpg", folder / f"{self.name}.marks.png"
        Image.fromarray(self.image).save(photo, quality=92)
        Image.fromarray(self.marks).save(marks)
        return photo, marks


def load_set(data: Path, name: str) -> list[Case]:
    folder, strokes = data / SETS[name][0], SETS[name][1]
    return [
        Case(
            path.stem,
            read_photo(path).pixels,
            np.array(Image.open(folder / strokes / f"{path.stem}.png")),
            np.array(Image.open(folder / "truth" / f"{path.stem}.png")),
        )
        for path in sorted((folder / "images").iterdir())
    ]


def sample_case(name: str) -> Case:
    """One of the sample pictures. Its truth is known only under its strokes."""
    photo = read_photo(_SAMPLES / f"{name}.png")
    marks = read_marks(_SAMPLES / f"{name}.marks.png", photo).array
    return Case(name, photo.pixels, marks, marks)


def spread(items: list, count: int) -> list:
    """So many of the items, from all through the list."""
    return items[:: max(len(items) // count, 1)][:count]


def load_sets(data: Path, names: Iterable[str] = SETS) -> dict[str, list[Case]]:
    """Those of the five sets that the folder holds."""
    found = [name for name in names if data.joinpath(*SETS[name]).is_dir()]
    if not found:
        raise click.ClickException(f"{data} holds no set. See docs/benchmarks.md for the layout.")
    return {name: load_set(data, name) for name in found}
