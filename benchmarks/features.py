"""Every feature, through the library and the command, on a small and a large input.

The inputs are a sample photo and synthetic data, to which no constant was fitted.
"""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import tifffile
from scipy import sparse
from scipy.spatial import KDTree

import segment
from benchmarks.cases import Case, sample_case
from benchmarks.measuring import SEGMENT, command, print_table, timed
from benchmarks.phantoms import touching_structures
from benchmarks.reading import decode, save_marks_every_way
from segment.io.photos import read_photo
from segment.marks.reading import read_marks
from segment.outputs.kinds import encode_outputs
from segment.outputs.segmented import Segmented
from segment.settings import KINDS, Saving

_HEADINGS = ["Library, small", "Command, small", "Library, large", "Command, large"]

Timing = tuple[str, Callable[[], object] | None, list[object] | None]
"""A feature's name, a call of the library, and the words of a command."""


@click.command()
def main() -> None:
    small = sample_case("coffee")
    seconds: dict[str, list[str]] = {}
    for large in (False, True):
        with TemporaryDirectory() as scratch:
            for name, call, words in timings(small, large, Path(scratch)):
                output = Path(scratch) / ("figure.png" if "figure" in name else "out")
                seconds.setdefault(name, []).extend(measure(call, words, output))
    print_table(["Seconds", *_HEADINGS], ([name, *row] for name, row in seconds.items()))


def measure(call: Callable[[], object] | None, words: list | None, output: Path) -> list[str]:
    runs = [
        call and timed(call, repeats=2),
        words and command(SEGMENT, *words, "-o", output, repeats=2),
    ]
    return [f"{run.seconds:.2f}" if run else "–" for run in runs]


def timings(small: Case, large: bool, folder: Path) -> Iterator[Timing]:
    case = small.enlarged(12) if large else small
    photo, marks = case.write(folder)
    yield "Decoding the two files", partial(decode, photo, marks), None
    yield from methods(case, photo)
    yield from all_at_once(small.enlarged(1) if large else small, folder / "whole")
    yield from outputs(photo, marks)
    for path in save_marks_every_way(photo, folder):
        reading = partial(read_marks, path, read_photo(photo))
        yield f"Marks: {path.name}", reading, ["run", photo, "-s", path]
    yield batch(photo, marks, folder / "batch")
    yield volume((256, 256, 256) if large else (10, 256, 216), folder)
    yield from graphs(1_000_000 if large else 10_000)


def methods(case: Case, photo: Path) -> Iterator[Timing]:
    call = partial(segment.segment_image, case.image)
    yield "Default", partial(call, case.marks), ["run", photo]
    yield "`--segments 4`", partial(call, segments=4), ["run", photo, "--segments", 4]
    if find_spec("torch"):
        learned = partial(call, case.marks, method="learned")
        yield "`--method learned`", learned, ["run", photo, "--method", "learned"]
    segmenter = segment.Segmenter(case.image)
    yield "New marks on a prepared image", partial(segmenter.segment, case.marks), None


def all_at_once(case: Case, folder: Path) -> Iterator[Timing]:
    folder.mkdir()
    photo, call = case.write(folder)[0], partial(segment.segment_image, case.image, case.marks)
    yield "`--method paper`", partial(call, method="paper"), ["run", photo, "--method", "paper"]
    whole = partial(call, full_resolution=True)
    yield "`--full-resolution`", whole, ["run", photo, "--full-resolution"]
    yield "`figure`", None, ["figure", photo]


def outputs(photo_path: Path, marks_path: Path) -> Iterator[Timing]:
    photo = read_photo(photo_path)
    marks = read_marks(marks_path, photo)
    result = segment.segment_image(photo.pixels, marks.array)

    def encode(kind: str) -> None:
        # A copy, because a result keeps its vectors once they are enlarged.
        encode_outputs(Segmented(photo, marks, replace(result)), Saving((kind,)), threads=1)

    for kind in KINDS:
        yield f"`--only {kind}`", partial(encode, kind), ["run", photo_path, "--only", kind]


def batch(photo: Path, marks: Path, folder: Path) -> Timing:
    folder.mkdir()
    for number in range(10):
        shutil.copy(photo, folder / f"{number}.jpg")
        shutil.copy(marks, folder / f"{number}.marks.png")
    return "`batch` of 10", None, ["batch", folder, "--force"]


def volume(shape: tuple[int, ...], folder: Path) -> Timing:
    case = touching_structures(shape, (1, 1, 1), 3, 0.5, seed=7)
    tifffile.imwrite(folder / "stack.tif", case.image)
    tifffile.imwrite(folder / "stack.marks.tif", case.marks)
    call = partial(segment.segment_image, case.image, case.marks)
    return "Volume", call, ["run", folder / "stack.tif"]


def graphs(size: int) -> Iterator[Timing]:
    """Three overlapping clouds of points, each point joined to its eight nearest."""
    centres = np.array([(0, 0), (5, 0), (2, 5)])[np.arange(size) % 3]
    points = centres + np.random.default_rng(0).standard_normal((size, 2))
    nearest = KDTree(points).query(points, 9)[1][:, 1:]
    weights = sparse.csr_array((np.ones(8 * size), nearest.ravel(), np.arange(size + 1) * 8))
    marks = np.zeros(size, int)
    marks[:30] = np.arange(30) % 3 + 1
    call = partial(segment.cluster_graph, weights + weights.T)
    yield "`cluster_graph`, marks", partial(call, marks), None
    yield "`cluster_graph`, segments", partial(call, segments=3), None


if __name__ == "__main__":
    main()
