"""IoU, boundary F-measure, time and peak memory on the five sets, beside the peers."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import click
import numpy as np
from scipy import ndimage

import segment
from benchmarks import peers
from benchmarks.cases import FOLDER, Case, load_sets
from benchmarks.measuring import alone, print_table, timed
from segment.scoring import iou

Tool = Callable[[np.ndarray, np.ndarray], np.ndarray]
_TOLERANCE = 0.008  # Of the diagonal, as in the DAVIS benchmark.


def ours(
    image: np.ndarray, marks: np.ndarray, background: int | None = 2, **options: object
) -> np.ndarray:
    """As the command runs it, where red is 2 and is the background."""
    return segment.segment_image(image, marks, background=background, **options).labels


TOOLS: dict[str, Tool] = {
    "segment": ours,
    "segment --method learned": partial(ours, method="learned"),
    "grabCut, unmarked is background": peers.grabcut,
    "grabCut, from the nearest stroke": peers.grabcut_from_nearest,
    "random_walker": peers.random_walker,
    "watershed": peers.watershed,
}


@click.command()
@click.argument("data", type=FOLDER)
@click.option("--tool", "chosen", multiple=True, type=click.Choice(TOOLS), help="Only these.")
def main(data: Path, chosen: tuple[str, ...]) -> None:
    sets = load_sets(data)
    names = chosen or [name for name in TOOLS if "learned" not in name or find_spec("torch")]
    scores = {title: score_set(cases, names) for title, cases in sets.items()}
    for column, measure in enumerate(["IoU", "Boundary F", "Seconds an image"]):
        print_table(
            [measure, *sets],
            (
                [name, *(f"{s[name][column]:.3f}" if name in s else "–" for s in scores.values())]
                for name in names
            ),
        )
    print_speed_ups(scores)
    case = next(iter(sets.values()))[0]
    print_table(
        [f"On {case.marks.size:,} pixels", "Peak memory, MB"],
        ([name, round(alone(TOOLS[name], case.image, case.marks).megabytes)] for name in names),
    )


def print_speed_ups(scores: dict[str, dict[str, np.ndarray]]) -> None:
    mine, peer = "segment", "grabCut, unmarked is background"
    ratios = {
        title: f"{tools[peer][2] / tools[mine][2]:.1f}×"
        for title, tools in scores.items()
        if {mine, peer} <= tools.keys()
    }
    if ratios:
        print_table(["Speed-up", *ratios], [[f"over {peer}", *ratios.values()]])


def score_set(cases: list[Case], names: list[str] | tuple[str, ...]) -> dict[str, np.ndarray]:
    """Each tool's mean IoU, F and time. They take turns, so that noise meets them all alike."""
    two_labels = all(case.marks.max() == 2 for case in cases)
    rows: dict[str, list] = {name: [] for name in names if two_labels or "grabCut" not in name}
    for name in rows:
        TOOLS[name](cases[0].image, cases[0].marks)  # Imports and models load here.
    for case in cases:
        for name, scores in rows.items():
            run = timed(TOOLS[name], case.image, case.marks)
            accuracy = iou(run.result, case.truth), boundary_f(run.result, case.truth)
            scores.append((*accuracy, run.seconds))
    return {name: np.mean(scores, axis=0) for name, scores in rows.items()}


def boundary_f(labels: np.ndarray, truth: np.ndarray) -> float:
    """How well the two boundaries lie on each other. Ignored pixels take the nearest truth."""
    truth = truth[tuple(ndimage.distance_transform_edt(truth == 0, None, False, True))]
    found, wanted = (ndimage.morphological_gradient(part, 3) > 0 for part in (labels, truth))
    if not (found.any() and wanted.any()):
        return float(found.any() == wanted.any())
    reach = _TOLERANCE * np.hypot(*truth.shape)
    precision = np.mean(ndimage.distance_transform_edt(~wanted)[found] <= reach)
    recall = np.mean(ndimage.distance_transform_edt(~found)[wanted] <= reach)
    return float(2 * precision * recall / (precision + recall or 1))


if __name__ == "__main__":
    main()
