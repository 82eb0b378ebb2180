"""Vessels, cracks and membranes, from strokes that a script draws loosely along some of them."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.morphology import skeletonize

from benchmarks import peers
from benchmarks.ablation import WITHOUT, setting
from benchmarks.accuracy import Tool, ours
from benchmarks.cases import FOLDER, Case, load_set
from benchmarks.measuring import print_table
from benchmarks.scenes import random_stroke, scribbled, smooth_noise
from segment.multiscale.lines import follow_lines
from segment.scoring import iou

_SERIES = "vessels", "cracks", "membranes"
_STROKINGS = 20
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


def shortened(case: Case, random: np.random.Generator) -> Case:
    """With three pieces of the object's strokes, each at most a fifth of the picture wide."""
    strokes, reach = ndimage.label(case.marks == 1, _CORNERS_TOO)[0], case.marks.shape[1] // 10
    kept = case.marks == 2
    for place in random.choice(np.argwhere(strokes), 3):
        window = tuple(slice(max(at - reach, 0), at + reach) for at in place)
        kept[window] |= strokes[window] == strokes[tuple(place)]
    return replace(case, marks=case.marks * kept)


def mistakes(photos: list[Case], random: np.random.Generator) -> int:
    """How many of these solid things are taken for lines, under random strokes."""
    found = []

    def noted(*arguments: object) -> np.ndarray | None:
        found.append((labels := follow_lines(*arguments)) is not None)
        return labels

    with setting("multiscale.descent.follow_lines", noted):
        for photo in photos:
            ours(photo.image, scribbled(photo, random).marks)
    return sum(found)


@click.command()
@click.argument("data", type=FOLDER)
def main(data: Path) -> None:
    sets = [cases_of(data / "alike" / name) for name in _SERIES]
    random = np.random.default_rng(0)
    sets += [[shortened(case, random) for case in cases] for cases in sets]

    def row(name: str, tool: Tool) -> list[str]:
        scores = ([iou(tool(c.image, c.marks), c.truth) for c in cases] for cases in sets)
        return [name, *(f"{np.mean(each):.3f}" for each in scores)]

    with WITHOUT["Following lines"]:
        without = row("The same, without following lines", ours)
    print_table(
        ["IoU", *_SERIES, *(f"{name}, short" for name in _SERIES)],
        [
            row("segment", ours),
            without,
            row("segment --find-all", partial(ours, find_all=True)),
            row("grabCut, unmarked is background", peers.grabcut),
            row("The strokes themselves", lambda _, marks: np.where(marks == 1, 1, 2)),
        ],
    )
    photos = _STROKINGS * (load_set(data, "voc") + load_set(data, "grabcut sparse"))
    print(f"\nTaken for lines: {mistakes(photos, random)} of {len(photos):,} photos")


if __name__ == "__main__":
    main()
