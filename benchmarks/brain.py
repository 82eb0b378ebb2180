"""White matter and ventricles in MRI volumes, beside ITK's FastGrowCut."""

from pathlib import Path

import click
import nibabel
import numpy as np

from benchmarks import peers
from benchmarks.accuracy import ours
from benchmarks.cases import FOLDER
from benchmarks.measuring import print_table, timed
from segment.graph.grid import bounding_box
from segment.scoring import iou


@click.command()
@click.argument("data", type=FOLDER)
def main(data: Path) -> None:
    """Each folder in DATA/brain holds image.nii.gz, marks.nii.gz and truth.nii.gz."""
    headings = ["Volume", "IoU", "Cropped", "s", "FastGrowCut's IoU", "s", "Speed-up"]
    print_table(headings, map(compare, sorted((data / "brain").iterdir())))


def compare(folder: Path) -> list[str]:
    volume, marks, truth = (
        np.ascontiguousarray(nibabel.load(folder / f"{name}.nii.gz").dataobj)
        for name in ("image", "marks", "truth")
    )
    mine, peer = (timed(tool, volume, marks, repeats=2) for tool in (ours, peers.fast_grow_cut))
    crop = bounding_box(truth == 1, margin=5)
    cropped = iou(ours(volume[crop], marks[crop]), truth[crop])
    figures = iou(mine.result, truth), cropped, mine.seconds, iou(peer.result, truth), peer.seconds
    return [folder.name, *(f"{x:.3f}" for x in figures), f"{peer.seconds / mine.seconds:.1f}×"]


if __name__ == "__main__":
    main()
