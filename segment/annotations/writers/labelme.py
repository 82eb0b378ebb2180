"""A labelme file for each photo. The parts of an object share a group."""

import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from segment.annotations.model import Annotated, Dataset, File

_LABELME_VERSION = "5.0.0"


def files(dataset: Dataset) -> Iterator[File]:
    photos, folder = dataset.photos.resolve(), dataset.folder.resolve()
    for image in dataset.images:
        name = f"labelme/{image.stem}.json"
        photo = photos / image.name
        if photo.drive == folder.drive:
            photo = Path(os.path.relpath(photo, (folder / name).parent))
        yield File(name, partial(_content, image, photo), f"{dataset.version(image)}{photo}")


def _content(image: Annotated, photo: Path) -> bytes:
    shapes = [
        {
            "label": instance.name,
            "points": polygon.tolist(),
            "group_id": group,
            "shape_type": "polygon",
            "flags": {},
        }
        for group, instance in enumerate(image.instances(), 1)
        for polygon in instance.inner_polygons
    ]
    content: dict[str, object] = {
        "version": _LABELME_VERSION,
        "flags": {},
        "shapes": shapes,
        "imagePath": photo.as_posix(),
        "imageData": None,
        "imageHeight": image.shape[0],
        "imageWidth": image.shape[1],
    }
    return json.dumps(content).encode()
