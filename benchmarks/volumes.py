"""Volumes and many objects, beside random_walker at its best beta."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

from benchmarks import peers
from benchmarks.accuracy import ours
from benchmarks.cases import FOLDER, Case
from benchmarks.measuring import alone, print_table
from benchmarks.phantoms import Spacing, nuclei, touching_structures
from segment.scoring import iou

BETAS = (30, 130, 1000, 4000, 16000)
PHANTOMS = [
    ((10, 256, 216), (6.4, 1, 1), 3, 0.3),
    ((40, 128, 128), (2.5, 1, 1), 4, 0.5),
    ((80, 80, 80), (1, 1, 1), 3, 1.0),
]


@click.command()
@click.argument("folder", type=FOLDER, required=False, metavar="[NUCLEI]")
def main(folder: Path | None) -> None:
    """NUCLEI holds img2d.tif, mask2d.tif, img3d.tif and mask3d.tif."""
    headings = ["Input", "IoU", "s", "MB", "random_walker's IoU", "s", "MB", "beta", "Speed-up"]
    print_table(headings, (compare(*pair) for pair in inputs(folder)))
    cube = touching_structures((256, 256, 256), (1, 1, 1), 4, 0.5, seed=0)
    run = alone(ours, cube.image, cube.marks, None)
    score = iou(run.result, cube.truth)
    print(f"\n{cube.name}: IoU {score:.3f}, {run.seconds:.1f} s, {run.megabytes:.0f} MB")


def inputs(folder: Path | None) -> Iterator[tuple[Case, Spacing | None]]:
    for name in ("2d", "3d") if folder else ():
        yield nuclei(folder, name), None
    for seed, (shape, spacing, count, noise) in enumerate(PHANTOMS, 100):
        yield touching_structures(shape, spacing, count, noise, seed), spacing


def compare(case: Case, spacing: Spacing | None) -> list[object]:
    mine = alone(partial(ours, background=None, spacing=spacing), case.image, case.marks, repeats=2)
    runs = {
        beta: alone(peers.random_walker, case.image, case.marks, beta, spacing) for beta in BETAS
    }
    beta = max(runs, key=lambda beta: iou(runs[beta].result, case.truth))
    row: list[object] = [case.name]
    for run in (mine, runs[beta]):
        row += [f"{iou(run.result, case.truth):.3f}", f"{run.seconds:.2f}", round(run.megabytes)]
    return [*row, beta, f"{runs[beta].seconds / mine.seconds:.0f}×"]


if __name__ == "__main__":
    main()
