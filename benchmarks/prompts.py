"""A box, a click or object strokes alone, made from the truth of photos with one object."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from scipy import ndimage

import segment
from benchmarks import peers
from benchmarks.cases import FOLDER, Case, load_sets
from benchmarks.measuring import print_table
from benchmarks.scenes import depth_within
from segment.prompts import Box, Point, Prompts, with_roles
from segment.scoring import iou

ROLES = with_roles([1, 2], 1, 2)
_CRUMB = 0.05  # Of the object's area.


def has_one_object(case: Case) -> bool:
    components = ndimage.label(case.truth != 2)[0]
    areas = np.bincount(components[case.truth == 1])
    return np.count_nonzero(areas > _CRUMB * areas.sum()) == 1


def deepest(mask: np.ndarray) -> tuple[int, ...]:
    """The pixel that is furthest from the mask's edge and from the picture's."""
    return tuple(map(int, np.unravel_index(depth_within(mask).argmax(), mask.shape)))


def strokes(case: Case) -> Prompts:
    """As the command reads them: red, which is 2, is the background."""
    return Prompts(case.marks, with_roles(list(range(1, int(case.marks.max()) + 1)), 1, 2))


def object_strokes(case: Case) -> Prompts:
    return Prompts(case.marks * (case.marks == 1), ROLES)


def one_click(case: Case) -> Prompts:
    return Prompts(np.zeros_like(case.marks), ROLES, (Point(1, deepest(case.truth == 1)),))


def box(case: Case, margin: float = 0.03) -> Prompts:
    places = np.argwhere(case.truth == 1)
    start, stop = places.min(axis=0), places.max(axis=0) + 1
    slack = np.round(margin * (stop - start)).astype(int)
    start, stop = np.maximum(start - slack, 0), np.minimum(stop + slack, case.truth.shape)
    around = Box(1, tuple(start.tolist()), tuple(stop.tolist()))
    return Prompts(np.zeros_like(case.marks), ROLES, boxes=(around,))


def polygon(case: Case) -> Prompts:
    """The box, with a rough outline as the first guess."""
    from skimage import draw, measure

    prompts = box(case)
    around = prompts.boxes[0]
    inside = case.truth[around.window] == 1
    outline = max(measure.find_contours(np.pad(inside, 1)), key=len) - 1
    corners = measure.approximate_polygon(outline, 0.03 * np.sqrt(inside.sum()))
    mask = draw.polygon2mask(inside.shape, corners)
    return replace(prompts, boxes=(replace(around, mask=mask),))


KINDS: dict[str, Callable[[Case], Prompts]] = {
    "Strokes of both kinds": strokes,
    "Object strokes alone": object_strokes,
    "Box, 3% wider on each side": box,
    "Rough polygon": polygon,
    "One click at the deepest point": one_click,
}


@click.command()
@click.argument("data", type=FOLDER)
@click.option("--peer", is_flag=True, help="Also run grabCut on the boxes, which is slow.")
def main(data: Path, peer: bool) -> None:
    sets = {
        name: [case for case in cases if has_one_object(case)]
        for name, cases in load_sets(data, ["grabcut sparse", "voc"]).items()
    }
    tools: dict[str, Callable[[Case], np.ndarray]] = {
        name: lambda case, kind=kind: segment.segment_image(case.image, kind(case)).labels
        for name, kind in KINDS.items()
    }
    if peer:
        tools["grabCut, from the box"] = lambda case: peers.grabcut_in_box(
            case.image, box(case).boxes[0].window
        )

    def mean_iou(tool: Callable[[Case], np.ndarray], cases: list[Case]) -> str:
        return f"{np.mean([iou(tool(case), case.truth) for case in cases]):.3f}"

    print_table(
        ["IoU", *(f"{name}, {len(cases)} photos" for name, cases in sets.items())],
        ([name, *(mean_iou(tool, c) for c in sets.values())] for name, tool in tools.items()),
    )


if __name__ == "__main__":
    main()
