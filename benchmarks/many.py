"""Memory and resuming of a batch of many small images with ten boxes each, here and on Dask.

    python -m benchmarks.many --count 400 --unsolved 10000

Each batch is killed half way and run again. `--unsolved` images get copies of one result, which
shows what the parent process needs for that many without the wait for their solves.
"""

import csv
import json
import re
import shutil
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import psutil
from PIL import Image

from benchmarks.measuring import SEGMENT, print_table
from segment.batch.results import TRACED

CORNERS = [(x, y) for x in range(4, 100, 20) for y in (4, 24)]
SIDE = 12


@click.command()
@click.option("--count", default=200, show_default=True, help="Images that are segmented.")
@click.option("--unsolved", default=0, help="Images in a further batch that is up to date.")
def main(count: int, unsolved: int) -> None:
    from distributed import LocalCluster

    rows = []
    with TemporaryDirectory() as scratch:
        if count:
            local = make_case(Path(scratch, "local"), count)
            rows.append(["Two processes", *resume(local, count, "-j", 2)])
            with LocalCluster(
                n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
            ) as cluster:
                remote, address = make_case(Path(scratch, "dask"), count), cluster.scheduler_address
                rows.append(["Dask", *resume(remote, count, "--scheduler", address)])
        if unsolved:
            rows.append(["Copied results", *finish(copy_results(Path(scratch), unsolved), "-j", 2)])
    headings = ["Workers", "Images", "Annotations", "Seconds", "Parent's peak by quarter, MB"]
    print_table([*headings, "Largest local worker's, MB"], rows)


def make_case(folder: Path, count: int) -> Path:
    (folder / "photos").mkdir(parents=True)
    pixels = np.random.default_rng(0).integers(20, 40, (40, 100, 3), np.uint8)
    for x, y in CORNERS:
        pixels[y : y + SIDE, x : x + SIDE] += np.array([200, x, 5 * y], np.uint8)
    for number in range(count):
        Image.fromarray(pixels).save(folder / f"photos/{number}.png")
    boxes = [[x - 2, y - 2, SIDE + 4, SIDE + 4] for x, y in CORNERS]
    content = {
        "images": [{"id": number, "file_name": f"{number}.png"} for number in range(count)],
        "categories": [{"id": 1, "name": "tile"}],
        "annotations": [
            {"image_id": number, "category_id": 1, "bbox": box}
            for number in range(count)
            for box in boxes
        ],
    }
    (folder / "boxes.json").write_text(json.dumps(content))
    return folder


def copy_results(scratch: Path, count: int) -> Path:
    """The images and their entries are all alike, so one result is right for every one."""
    one, many = make_case(scratch / "one", 1), make_case(scratch / "many", count)
    finish(one, "-j", 1)
    report = (one / "out/0.report.json").read_text()
    (many / "out" / TRACED).mkdir(parents=True)
    for number in range(count):
        for name in ("{}.labels.png", "{}.thumbnail.jpg", TRACED + "/{}.json"):
            shutil.copyfile(one / "out" / name.format(0), many / "out" / name.format(number))
        (many / f"out/{number}.report.json").write_text(
            re.sub(r'"0(?=\.[a-z])', f'"{number}', report)
        )
    return many


def resume(folder: Path, count: int, *options: object) -> list[object]:
    run(folder, options, stop=lambda: len(list(folder.glob("out/*.report.json"))) >= count / 2)
    return finish(folder, *options)


def finish(folder: Path, *options: object) -> list[object]:
    began = time.perf_counter()
    samples = run(folder, options, stop=lambda: False)
    seconds = time.perf_counter() - began
    with (folder / "out/summary.csv").open(newline="") as file:
        statuses = Counter(row["status"] for row in csv.DictReader(file))
    annotations = json.loads((folder / "out/coco.json").read_bytes())["annotations"]
    peaks = np.array([part.max(axis=0) for part in np.array_split(samples, 4)]) / 1e6
    return [
        ", ".join(f"{number:,} {status}" for status, number in statuses.items()),
        f"{len(annotations):,}",
        f"{seconds:.0f}",
        *(", ".join(f"{peak:.0f}" for peak in column) for column in peaks.T),
    ]


def run(folder: Path, options: tuple, stop: Callable[[], bool]) -> np.ndarray:
    """The memory of the parent and of its largest child, five times a second."""
    words = [SEGMENT, "batch", folder / "photos", "-s", folder / "boxes.json", "-q"]
    words += ["-o", folder / "out", "--only", "coco,yolo", *options]
    samples = []
    with psutil.Popen(list(map(str, words))) as batch:
        while batch.poll() is None:
            with suppress(psutil.NoSuchProcess):
                children = [child.memory_info().rss for child in batch.children()]
                samples.append([batch.memory_info().rss, max(children, default=0)])
            if stop():
                batch.kill()
            time.sleep(0.2)
    if batch.returncode and not stop():
        raise click.ClickException("The batch failed.")
    return np.array(samples)


if __name__ == "__main__":
    main()
