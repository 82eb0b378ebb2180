"""Throughput and memory of `segment batch`, beside a two-process grabCut loop.

    python -m benchmarks.batch DATA/voc

The folder holds `images/` and `scribbles/`, in which 1 is the object and 2 the background.
"""

import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import cycle, islice, repeat
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2
import numpy as np
import psutil
from PIL import Image

from benchmarks import peers
from benchmarks.cases import FOLDER
from benchmarks.measuring import SEGMENT, command, print_table, timed
from segment.io.pairing import Pair, pair_folder


@click.command()
@click.argument("data", type=FOLDER)
@click.option("--limit", type=int, help="Time only this many images.")
@click.option("--many", default=2000, show_default=True, help="Images in the memory run.")
def main(data: Path, limit: int | None, many: int) -> None:
    pairs = pair_folder(data / "images", data / "scribbles").pairs[:limit]
    with TemporaryDirectory() as scratch:
        compare_throughput(pairs, Path(scratch))
        follow_memory(pairs, many, Path(scratch))


def compare_throughput(pairs: list[Pair], scratch: Path) -> None:
    photos = copy_cases(pairs, len(pairs), scratch / "timed")
    seconds = {
        f"segment, --jobs {jobs}": command(*batch_command(photos, scratch, jobs), repeats=2).seconds
        for jobs in (1, 2)
    }
    with ProcessPoolExecutor(2) as pool:
        loop = timed(lambda: list(pool.map(grabcut, pairs, repeat(scratch))))
    seconds["grabCut, 2 processes"] = loop.seconds
    print_table(
        ["Throughput", "Images a second"],
        ([name, f"{len(pairs) / taken:.2f}"] for name, taken in seconds.items()),
    )


def follow_memory(pairs: list[Pair], count: int, scratch: Path) -> None:
    photos = copy_cases(pairs, count, scratch / "many")
    samples = []
    with psutil.Popen(batch_command(photos, scratch, 2)) as batch:
        while batch.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [batch, *batch.children(recursive=True)]
                samples.append(sum(process.memory_info().rss for process in family))
            time.sleep(0.1)
    if batch.returncode:
        raise click.ClickException("The memory run failed.")
    peaks = [round(part.max() / 1e6) for part in np.array_split(samples, 4)]
    headings = [f"Quarter of {count:,} images", "First", "Second", "Third", "Last"]
    print_table(headings, [["Peak memory of all processes, MB", *peaks]])


def batch_command(photos: Path, scratch: Path, jobs: int) -> list[str]:
    options = ["-o", str(scratch / "out"), "--jobs", str(jobs), "--quiet", "--force"]
    return [SEGMENT, "batch", str(photos), *options]


def copy_cases(pairs: list[Pair], count: int, folder: Path) -> Path:
    """A folder of `count` photos with their marks, repeating the pairs as often as needed."""
    folder.mkdir()
    for number, pair in enumerate(islice(cycle(pairs), count)):
        shutil.copyfile(pair.photo, folder / f"{number}{pair.photo.suffix}")
        shutil.copyfile(str(pair.marks), folder / f"{number}.marks.png")
    return folder


def grabcut(pair: Pair, folder: Path) -> None:
    """Read, segment, and write one mask."""
    cv2.setNumThreads(1)
    photo = np.asarray(Image.open(pair.photo).convert("RGB"))
    labels = peers.grabcut(photo, np.asarray(Image.open(str(pair.marks))))
    Image.fromarray(labels == 1).save(folder / f"{pair.name}.png")


if __name__ == "__main__":
    main()
