"""COCO's instances file, written an image at a time."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import count

from segment import __version__
from segment.annotations.model import Annotated, Dataset, File, Instance
from segment.annotations.run_lengths import run_lengths

FORMAT_VERSION = 2


def files(dataset: Dataset) -> Iterator[File]:
    """With polygons, which trainers expect wherever `iscrowd` is 0."""
    yield File("coco.json", partial(_content, dataset, exact=False))


def exact_files(dataset: Dataset) -> Iterator[File]:
    """With run-length masks."""
    yield File("coco-rle.json", partial(_content, dataset, exact=True))


def _content(dataset: Dataset, exact: bool) -> Iterator[bytes]:
    head = {
        "info": {"description": f"segment {__version__}", "format_version": FORMAT_VERSION},
        "licenses": [],
        "categories": [
            {"id": item.id, "name": item.name, "supercategory": item.supercategory or item.name}
            for item in dataset.classes.categories
        ],
        "images": [
            {"id": i.id, "file_name": i.file_name, "width": i.shape[1], "height": i.shape[0]}
            for i in dataset.images
        ],
    }
    yield f'{json.dumps(head)[:-1]}, "annotations": ['.encode()
    unused, taken, separator = count(dataset.highest_id + 1), set(), ""
    for image in dataset.images:
        for instance in image.instances():
            # COCO's evaluation takes id 0 for "no match".
            number = instance.id if instance.id and instance.id not in taken else next(unused)
            taken.add(instance.id)
            yield f"{separator}\n{_annotation(dataset, image, instance, number, exact)}".encode()
            separator = ","
    yield b"\n]}\n"


def _annotation(
    dataset: Dataset, image: Annotated, instance: Instance, number: int, exact: bool
) -> str:
    crowd = instance.id in dataset.crowds
    fields = {
        "id": number,
        "image_id": image.id,
        "category_id": dataset.categories[instance.name].id,
        "iscrowd": int(crowd),
        "area": instance.area,
        "bbox": instance.box,
    }
    segmentation = instance.edges
    if exact or crowd:
        # A crowd's counts are a list, as in COCO's own files.
        counts = run_lengths(instance.runs) if crowd else instance.runs
        segmentation = json.dumps({"size": image.shape, "counts": counts})
    return f'{json.dumps(fields)[:-1]}, "segmentation": {segmentation}}}'
