"""Vessels, cracks and membranes, from strokes that a script draws loosely along some of them."""

from functools import partial
from pathlib import Path

import click
import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.morphology import skeletonize

from benchmarks import peers
from benchmarks.ablation import WITHOUT
from benchmarks.accuracy import Tool, ours
from benchmarks.cases import FOLDER, Case
from benchmarks.measuring import print_table
from benchmarks.scenes import random_stroke, smooth_noise
from segment.scoring import iou

_SERIES = "vessels", "cracks", "membranes"
_CORNERS_TOO = np.ones((3, 3), int)


def traced(truth: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Strokes about a pixel off on 15% to 50% of the lines' length, and five on the ground."""
    skeleton = skeletonize(truth == 1)
    forks = ndimage.convolve(skeleton.astype(int), _CORNERS_TOO) > 3
    branches, count = ndimage.label(skeleton & ~forks, _CORNERS_TOO)
    lengths = np.bincount(branches.ravel())[1:]
    order = np.argsort(-lengths * random.uniform(0.5, 1, count))
    enough = lengths[order].cumsum().searchsorted(random.uniform(0.15, 0.5) * lengths.sum()) + 1
    places = np.nonzero(np.isin(branches, order[:enough] + 1))
    moved = [(at + smooth_noise(truth.shape, 20, random)[places]).round() for at in places]
    strokes = np.zeros(truth.shape, bool)
    strokes.flat[np.ravel_multi_index(np.array(moved, int), truth.shape, mode="clip")] = True
    ground = np.any([random_stroke(truth == 2, random, 0.4) for _ in range(5)], axis=0)
    return np.where(ndimage.binary_dilation(strokes), 1, 2 * ground).astype(np.uint8)


def cases_of(series: Path) -> list[Case]:
    random, cases = np.random.default_rng(0), []
    for path in sorted(series.glob("images/*")):
        truth = np.asarray(Image.open(series / "truth" / f"{path.stem}.png"))
        cases.append(Case(path.stem, np.asarray(Image.open(path)), traced(truth, random), truth))
    return cases


@click.command()
@click.argument("data", type=FOLDER)
def main(data: Path) -> None:
    sets = [cases_of(data / "alike" / name) for name in _SERIES]

    def row(name: str, tool: Tool) -> list[str]:
        scores = ([iou(tool(c.image, c.marks), c.truth) for c in cases] for cases in sets)
        return [name, *(f"{np.mean(each):.3f}" for each in scores)]

    with WITHOUT["Following lines"]:
        without = row("The same, without following lines", ours)
    print_table(
        ["IoU", *_SERIES],
        [
            row("segment", ours),
            without,
            row("segment --find-all", partial(ours, find_all=True)),
            row("grabCut, unmarked is background", peers.grabcut),
            row("The strokes themselves", lambda _, marks: np.where(marks == 1, 1, 2)),
        ],
    )


if __name__ == "__main__":
    main()
