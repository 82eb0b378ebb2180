"""A YOLO segmentation data set, as Ultralytics loads it."""

from collections.abc import Iterator
from functools import partial

import yaml

from segment.annotations.model import Annotated, Dataset, File
from segment.annotations.polygons import joined
from segment.annotations.writers.photos import photo_file


def files(dataset: Dataset) -> Iterator[File]:
    for image in dataset.images:
        yield photo_file("yolo/images", dataset, image)
        make = partial(_labels, dataset, image)
        yield File(f"yolo/labels/{image.stem}.txt", make, dataset.version(image))
    yield File("yolo/data.yaml", partial(_description, dataset))


def _labels(dataset: Dataset, image: Annotated) -> bytes:
    lines = []
    for instance in image.instances():
        # A line holds one polygon, so an object's parts are joined as its holes are.
        shares = joined(instance.inner_polygons) / image.shape[::-1]
        numbers = " ".join(f"{share:.6f}" for share in shares.ravel().tolist())
        lines.append(f"{dataset.places[instance.name]} {numbers}\n")
    return "".join(lines).encode()


def _description(dataset: Dataset) -> bytes:
    # With no `path`, the folders are found beside this file, wherever it is moved.
    names = dict(enumerate(dataset.classes.names))
    content = {"train": "images", "val": "images", "nc": len(names), "names": names}
    text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
    return f"# To validate on other images, copy this file and change val.\n{text}".encode()
