"""What each ingredient of the default method adds: the IoU without it."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

from benchmarks.accuracy import ours
from benchmarks.cases import FOLDER, Case, load_sets
from benchmarks.measuring import print_table
from segment.affinity.recipe import COLOR
from segment.scoring import iou


def recipe(**changes: object) -> AbstractContextManager:
    return patch("segment.affinity.coarse.COLOR", replace(COLOR, **changes))


def setting(name: str, value: object) -> AbstractContextManager:
    return patch(f"segment.affinity.{name}", value)


def unchanged(band: np.ndarray, _: object, labels: np.ndarray, *__: object) -> tuple:
    return labels.take(band), np.zeros(len(band), int)


WITHOUT = {
    "Nothing left out": nullcontext(),
    "Colour histogram": recipe(color=0),
    "Histogram without shading": recipe(shadeless=0),
    "Texture histogram": recipe(texture=0),
    "Surface histogram": recipe(surface=0),
    "Geodesic nearness": recipe(nearness=0),
    "Area prior": recipe(area=0),
    "Border as background": recipe(border=0),
    "Background bias": recipe(bias=(0, 0)),
    "Unseen colours go to the object": recipe(unseen_in_background=1),
    "Refitting": recipe(refit=0),
    "Weak edges where likeness changes": recipe(likeness_barrier=0),
    "Dropping unmarked pieces": setting("coarse.strays", lambda _, labels, *__: labels < 0),
    "Colour links in the band": setting("band._COLOR_LINK", 0),
    "Following thin parts": setting("doubt._follow_thin_parts", lambda *_: None),
    "Absorbing specks": setting("specks._LARGEST", 0),
    "Solving the band": setting("band._solve_band", unchanged),
}


@click.command()
@click.argument("data", type=FOLDER)
def main(data: Path) -> None:
    sets = load_sets(data)

    def row(name: str, **options: object) -> list[str]:
        with WITHOUT.get(name, nullcontext()):
            return [name, *(mean_iou(cases, **options) for cases in sets.values())]

    print_table(["Without", *sets], map(row, WITHOUT))
    print_table(
        ["With", *sets],
        [
            ["Green and red swapped", *map(swapped_iou, sets.values())],
            row("`--appearance 0`", appearance=0),
            row("`--full-resolution`", full_resolution=True),
        ],
    )


def mean_iou(cases: list[Case], **options: object) -> str:
    return f"{np.mean([iou(ours(c.image, c.marks, **options), c.truth) for c in cases]):.3f}"


def swapped_iou(cases: list[Case]) -> str:
    if any(case.marks.max() > 2 for case in cases):
        return "–"
    swap = np.array([0, 2, 1], np.uint8)
    return f"{np.mean([iou(swap[ours(c.image, swap[c.marks])], c.truth) for c in cases]):.3f}"


if __name__ == "__main__":
    main()
