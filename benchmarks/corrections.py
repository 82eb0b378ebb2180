"""How many correcting dots a good result takes, and how little a result moves without cause."""

import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

import click
import numpy as np
from PIL import Image
from scipy import ndimage

from benchmarks import prompts
from benchmarks.accuracy import ours
from benchmarks.cases import FOLDER, Case, load_set
from benchmarks.measuring import print_table
from benchmarks.scenes import random_stroke
from segment import segment_image
from segment.prompts import Prompts
from segment.scoring import iou

Tool = Callable[[np.ndarray, np.ndarray], np.ndarray]
_RADIUS, _GOOD, _MOST_DOTS, _HARM = 4, 0.9, 15, 0.02
_STARTS = {
    "Object strokes": prompts.object_strokes,
    "A box": prompts.box,
    "A click": prompts.one_click,
}


def corrected(case: Case, tool: Tool = ours) -> Iterator[tuple[Case, float]]:
    """The case and its IoU, again and again, each time with a dot on the deepest error."""
    rows, columns = np.indices(case.marks.shape, sparse=True)
    while True:
        labels = tool(case.image, case.marks)
        yield case, iou(labels, case.truth)
        errors = [np.pad((case.truth == label) & (labels != label), 1) for label in (1, 2)]
        depth = sum(map(ndimage.distance_transform_edt, errors))[1:-1, 1:-1]
        row, column = np.unravel_index(depth.argmax(), depth.shape)
        dot = (rows - row) ** 2 + (columns - column) ** 2 <= _RADIUS**2
        case = replace(case, marks=np.where(dot, case.truth[row, column], case.marks))


def from_start(case: Case, start: Prompts) -> tuple[Case, Tool]:
    """For `corrected`, to begin with other prompts than the case's strokes."""

    def tool(image: np.ndarray, marks: np.ndarray) -> np.ndarray:
        return segment_image(image, replace(start, strokes=marks)).labels

    return replace(case, marks=start.strokes), tool


def scores_until_good(case: Case, tool: Tool = ours) -> list[float]:
    scores = []
    for _, score in islice(corrected(case, tool), _MOST_DOTS + 1):
        scores.append(score)
        if score >= _GOOD:
            break
    return scores


def dots_and_harm(posed: list[tuple[Case, Tool]]) -> tuple[str, str]:
    runs = [scores_until_good(*one) for one in posed]
    harmful = [after < before - _HARM for run in runs for before, after in pairwise(run)]
    return f"{np.mean([len(run) - 1 for run in runs]):.1f}", f"{np.mean(harmful):.1%}"


def agreements(case: Case) -> dict[str, float]:
    """The IoU with the first result, after each change that should not matter."""
    image, marks = case.image, case.marks
    first, random, saved = ours(image, marks), np.random.default_rng(0), io.BytesIO()
    Image.fromarray(image).save(saved, "JPEG", quality=90)

    def stroked(label: int) -> float:
        stroke = random_stroke(first == label, random, 1)
        return iou(ours(image, np.where(stroke, np.uint8(label), marks)), first)

    return {
        "An agreeing stroke on the object": stroked(1),
        "An agreeing stroke on the background": stroked(2),
        "A flip": iou(ours(image[:, ::-1], marks[:, ::-1])[:, ::-1], first),
        "A crop by one pixel": iou(ours(image[1:, 1:], marks[1:, 1:]), first[1:, 1:]),
        "Saving as JPEG": iou(ours(np.asarray(Image.open(saved)), marks), first),
    }


@click.command()
@click.argument("data", type=FOLDER)
def main(data: Path) -> None:
    photos = load_set(data, "voc")
    cases, others = photos[::2], photos[1::2]
    single = [case for case in cases if prompts.has_one_object(case)]
    starts = {
        "Strokes": [(case, ours) for case in cases],
        "Strokes, on the other photos": [(case, ours) for case in others],
    } | {name: [from_start(case, kind(case)) for case in single] for name, kind in _STARTS.items()}
    print_table(
        ["From", "Photos", f"Dots to an IoU of {_GOOD}", f"Dots that lower it by over {_HARM}"],
        ([name, len(posed), *dots_and_harm(posed)] for name, posed in starts.items()),
    )
    changes = [agreements(case) for case in cases]
    columns = {name: [change[name] for change in changes] for name in changes[0]}
    print_table(
        ["IoU with the earlier result", "Mean", "Lowest"],
        ([name, f"{np.mean(row):.3f}", f"{min(row):.3f}"] for name, row in columns.items()),
    )


if __name__ == "__main__":
    main()
