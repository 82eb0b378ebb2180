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
from uuid import uuid4

import click
import tifffile

import segment
from benchmarks.cases import Case, sample_case
from benchmarks.measuring import SEGMENT, command, print_table, timed
from benchmarks.phantoms import touching_structures
from benchmarks.reading import decode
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
                output = Path(scratch) / f"{uuid4().hex}{'.png' * ('figure' in name)}"
                seconds.setdefault(name, []).extend(measure(call, words, output, 2 - large))
    print_table(["Seconds", *_HEADINGS], ([name, *row] for name, row in seconds.items()))


def measure(
    call: Callable[[], object] | None, words: list | None, output: Path, repeats: int
) -> list[str]:
    runs = [
        call and timed(call, repeats=repeats),
        words
        and command(SEGMENT, words[0], "-o", output, *words[1:], "--overwrite", repeats=repeats),
    ]
    return [f"{run.seconds:.2f}" if run else "–" for run in runs]


def timings(small: Case, large: bool, folder: Path) -> Iterator[Timing]:
    case = small.enlarged(12) if large else small
    photo, marks = case.write(folder)
    yield "Decoding the two files", partial(decode, photo, marks), None
    yield from methods(case, photo)
    yield from all_at_once(small.enlarged(1) if large else small, folder / "whole")
    yield from outputs(photo, marks)
    yield batch(photo, marks, folder / "batch")
    yield volume((256, 256, 256) if large else (10, 256, 216), folder)


def methods(case: Case, photo: Path) -> Iterator[Timing]:
    call = partial(segment.segment_image, case.image)
    yield "Default", partial(call, case.marks), ["run", photo]
    yield "`--segments 4`", partial(call, segments=4), ["run", photo, "--segments", 4]
    if find_spec("torch"):
        learned = partial(call, case.marks, method="learned")
        yield "`--method learned`", learned, ["run", photo, "--method", "learned"]
    rows, columns = case.marks.shape
    box = round(0.12 * columns), round(0.03 * rows), round(0.82 * columns), round(0.98 * rows)
    words = ["run", photo, "--box", ",".join(map(str, box))]
    yield "`--box`", partial(call, boxes=[box]), words
    yield "`--box`, to a finished JPEG", None, [*words, "-o", photo.with_name("finished.jpg")]
    yield "`--find-all`", partial(call, case.marks, find_all=True), ["run", photo, "--find-all"]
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
        # A copy, because a result keeps its vectors once they are upsampled.
        encode_outputs(Segmented(photo, marks, replace(result)), Saving((kind,)), threads=1)

    for kind in KINDS:
        yield f"Output: {kind}", partial(encode, kind), None


def batch(photo: Path, marks: Path, folder: Path) -> Timing:
    folder.mkdir()
    for number in range(10):
        shutil.copy(photo, folder / f"{number}.jpg")
        shutil.copy(marks, folder / f"{number}.marks.png")
    return "`batch` of 10, with COCO", None, ["batch", folder, "--force", "--save", "coco"]


def volume(shape: tuple[int, ...], folder: Path) -> Timing:
    case = touching_structures(shape, (1, 1, 1), 3, 0.5, seed=7)
    tifffile.imwrite(folder / "stack.tif", case.image)
    tifffile.imwrite(folder / "stack.marks.tif", case.marks)
    call = partial(segment.segment_image, case.image, case.marks)
    return "Volume", call, ["run", folder / "stack.tif"]


if __name__ == "__main__":
    main()
