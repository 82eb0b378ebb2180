"""From boxes to exported masks, and how soon the review order finds the bad ones.

    python -m benchmarks.labelling DATA/voc --method color

The folder holds `images/`, `scribbles/` and `truth/`, in which 1 is the object and 0 is ignored.
The boxes are 3% wider than the object on each side. pycocotools reads the export back.
"""

import csv
import json
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import Image
from pycocotools import mask as coco_mask
from scipy.stats import spearmanr

from benchmarks.cases import FOLDER
from benchmarks.measuring import SEGMENT, command, print_table
from segment.io.pairing import pair_folder
from segment.scoring import iou

MARGIN = 0.03


@click.command()
@click.argument("data", type=FOLDER)
@click.option("--method", default="color", show_default=True)
@click.option("--every", default=1, show_default=True, help="Take every nth photo.")
@click.option("--prompts", type=click.Choice(["boxes", "strokes"]), multiple=True)
def main(data: Path, method: str, every: int, prompts: tuple[str, ...]) -> None:
    warnings.filterwarnings("ignore", module="pycocotools")
    pairs = pair_folder(data / "images", data / "truth").pairs[::every]
    truths = {pair.photo.name: np.asarray(Image.open(str(pair.marks))) for pair in pairs}
    with TemporaryDirectory() as scratch:
        photos, boxes = Path(scratch, "photos"), Path(scratch, "boxes.json")
        photos.mkdir()
        for pair in pairs:
            (photos / pair.photo.name).symlink_to(pair.photo.resolve())
        boxes.write_text(json.dumps(detections(truths)))
        sources = {"boxes": [boxes], "strokes": [data / "scribbles", "--cannot-link", 2]}
        rows = []
        for kind in prompts or sources:
            out = Path(scratch, kind)
            options = ["-o", out, "--method", method, "--only", "coco,coco-rle", "-j", 1, "-q"]
            command(SEGMENT, "batch", photos, "-s", *sources[kind], *options)
            rows.append([f"{method}, {len(pairs)} {kind}", *measure(out, truths)])
    headings = [
        "Prompts",
        "IoU of the exported polygons",
        "Polygons against the exact mask, lowest",
    ]
    headings += ["Worst fifth found in the first quarter (chance: 25%)", "Rank correlation"]
    print_table(headings, rows)


def detections(truths: dict[str, np.ndarray]) -> dict:
    annotations = []
    for number, truth in enumerate(truths.values(), 1):
        places = np.argwhere(truth == 1)[:, ::-1]
        corner, size = places.min(axis=0), np.ptp(places, axis=0) + 1
        box = [*(corner - MARGIN * size), *((1 + 2 * MARGIN) * size)]
        annotations.append({"id": number, "image_id": number, "category_id": 1, "bbox": box})
    return {
        "images": [{"id": number, "file_name": name} for number, name in enumerate(truths, 1)],
        "categories": [{"id": 1, "name": "object"}],
        "annotations": annotations,
    }


def measure(out: Path, truths: dict[str, np.ndarray]) -> list[str]:
    polygons, exact = read_masks(out / "coco.json"), read_masks(out / "coco-rle.json")
    scores = np.array([iou(2 - polygons[name], truth) for name, truth in truths.items()])
    fidelity = min(iou(2 - polygons[name], 2 - exact[name], [1]) for name in truths)
    with (out / "summary.csv").open(newline="") as file:
        rows = {row["name"]: row for row in csv.DictReader(file)}
    confidences = [float(rows[name]["confidence"]) for name in truths]
    is_bad = scores <= np.quantile(scores, 0.2)
    found = is_bad[np.argsort(confidences)[: len(scores) // 4]].sum() / is_bad.sum()
    correlation = spearmanr(confidences, scores).statistic
    return [f"{scores.mean():.3f}", f"{fidelity:.3f}", f"{found:.0%}", f"{correlation:.2f}"]


def read_masks(path: Path) -> dict[str, np.ndarray]:
    """Each image's objects together, as 1 on 0."""
    content = json.loads(path.read_bytes())
    masks = {i["id"]: np.zeros((i["height"], i["width"]), np.uint8) for i in content["images"]}
    for entry in content["annotations"]:
        mask, runs = masks[entry["image_id"]], entry["segmentation"]
        if isinstance(runs, list):
            runs = coco_mask.merge(coco_mask.frPyObjects(runs, *mask.shape))
        mask |= coco_mask.decode(runs)
    return {image["file_name"]: masks[image["id"]] for image in content["images"]}


if __name__ == "__main__":
    main()
