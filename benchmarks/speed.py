"""The library and the whole command beside grabCut, from a small photo to 108 megapixels."""

import sys
from collections.abc import Iterator
from compileall import compile_dir
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import segment
from benchmarks import peers
from benchmarks.accuracy import ours
from benchmarks.cases import FOLDER, Case, load_sets, spread
from benchmarks.measuring import SEGMENT, alone, command, print_table
from segment.scoring import iou

_SCRIPT = sys.executable, Path(__file__).with_name("grabcut_script.py")
_LARGE = 12


@click.command()
@click.argument("data", type=FOLDER)
@click.option("--photos", default=3, show_default=True, help="How many to enlarge.")
def main(data: Path, photos: int) -> None:
    cases = next(iter(load_sets(data).values()))
    ours(cases[0].image, cases[0].marks)  # Imports happen here.
    compile_dir(Path(segment.__file__).parent, quiet=1)  # As installing it does.
    few = spread(cases, photos)
    large = [case.enlarged(_LARGE) for case in few]
    headings = ["Seconds", "MB", "grabCut's seconds", "MB", "Speed-up"]
    print_table(
        ["Command", *headings],
        [["As they are", *commands(spread(cases, 9))], ["12 megapixels", *commands(large)]],
    )
    print_table(
        ["Library", *headings, "IoU", "grabCut's IoU"], [["12 megapixels", *library(large)]]
    )
    print_table(["Megapixels", "Seconds", "Seconds a megapixel", "MB", "Bytes a pixel"], sizes(few))
    with TemporaryDirectory() as scratch:
        photo, _ = few[0].enlarged(108).write(Path(scratch))
        run = command(SEGMENT, "run", photo, "-o", scratch)
    print_table(
        ["Command", "Seconds", "MB"],
        [["108 megapixels", f"{run.seconds:.1f}", round(run.megabytes)]],
    )
    print_table(
        ["On the whole set", "IoU"],
        [
            ["As they are", mean_iou(iter(cases))],
            ["12 megapixels", mean_iou(case.enlarged(_LARGE) for case in cases)],
        ],
    )


def commands(cases: list[Case]) -> list[str]:
    runs = []
    with TemporaryDirectory() as scratch:
        for case in cases:
            photo, marks = case.write(Path(scratch))
            mine = command(SEGMENT, "run", photo, "-s", marks, "-o", scratch, repeats=2)
            peer = command(*_SCRIPT, photo, marks, Path(scratch) / "grabcut.png")
            runs.append((mine.seconds, mine.megabytes, peer.seconds, peer.megabytes))
    return _comparison(runs)


def library(cases: list[Case]) -> list[str]:
    runs, scores = [], []
    for case in cases:
        mine = alone(ours, case.image, case.marks, repeats=2)
        peer = alone(peers.grabcut, case.image, case.marks)
        runs.append((mine.seconds, mine.megabytes, peer.seconds, peer.megabytes))
        scores.append([iou(run.result, case.truth) for run in (mine, peer)])
    return [*_comparison(runs), *(f"{score:.3f}" for score in np.mean(scores, axis=0))]


def _comparison(runs: list[tuple[float, float, float, float]]) -> list[str]:
    """Mean times and the largest peaks."""
    (mine, _, peer, _), (_, my_peak, _, peer_peak) = np.mean(runs, axis=0), np.max(runs, axis=0)
    return [
        f"{mine:.2f}",
        f"{my_peak:.0f}",
        f"{peer:.2f}",
        f"{peer_peak:.0f}",
        f"{peer / mine:.1f}×",
    ]


def sizes(cases: list[Case]) -> Iterator[list[object]]:
    for megapixels in (1, 12, 48):
        resized = (case.enlarged(megapixels) for case in cases)
        runs = [alone(ours, case.image, case.marks, repeats=2) for case in resized]
        seconds, peak = np.mean([run.seconds for run in runs]), max(run.megabytes for run in runs)
        yield [
            megapixels,
            *(f"{seconds:.2f}", f"{seconds / megapixels:.3f}"),
            *(round(peak), round(peak / megapixels)),
        ]


def mean_iou(cases: Iterator[Case]) -> str:
    return f"{np.mean([iou(ours(case.image, case.marks), case.truth) for case in cases]):.3f}"


if __name__ == "__main__":
    main()
