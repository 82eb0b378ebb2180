"""A COCO file: boxes, polygons, run-length masks and keypoints."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from segment.annotations.classes import Classes, parse_categories
from segment.annotations.readers.shapes import UNLABELLED, check_size, each, outlines, paired
from segment.annotations.run_lengths import decode_runs
from segment.marks.objects_file import MarkedObject, Vertices, corners, vertices

_VISIBLE = 2
_USED = ("id", "category_id", "bbox", "segmentation", "keypoints")


@dataclass(frozen=True, slots=True)
class CocoImage:
    """`text` is JSON with all that `read` needs, which takes a tenth of the objects' memory."""

    id: Any
    file_name: str
    text: bytes


@dataclass(frozen=True)
class CocoFile:
    """`crowds` are the ids of the annotations with `iscrowd`."""

    images: list[CocoImage]
    classes: Classes
    crowds: frozenset[int]


def split_file(path: Path) -> CocoFile | None:
    """The file's part for each image, unchecked. None if it is other JSON."""
    annotations: dict[str, list[tuple[str, str]]] = defaultdict(list)
    crowds = set()

    def set_aside(entry: dict) -> dict | None:
        if "image_id" not in entry:
            return entry
        if entry.get("iscrowd") and isinstance(entry.get("id"), int):
            crowds.add(entry["id"])
        used = {key: entry[key] for key in _USED if key in entry}
        text = json.dumps(used, separators=(",", ":"))
        annotations[str(entry["image_id"])].append((str(entry.get("category_id")), text))
        return None

    content = json.loads(path.read_text(encoding="utf-8-sig"), object_hook=set_aside)
    if not isinstance(content, dict) or "images" not in content:
        return None
    categories = sorted(content.get("categories", []), key=lambda entry: int(entry["id"]))
    names = {str(entry["id"]): str(entry["name"]) for entry in categories}
    entries = [entry for entry in content["images"] if isinstance(entry, dict)]
    known = {str(entry.get("id")) for entry in entries}
    entries += [{"id": number} for number in annotations if number not in known]
    images = [_image(entry, annotations.get(str(entry.get("id")), []), names) for entry in entries]
    orphans = sum(entry is not None for entry in content.get("annotations", []))
    if orphans:
        images.append(CocoImage(None, f"{orphans} annotations with no image_id", b""))
    return CocoFile(images, parse_categories(categories), frozenset(crowds))


def read(text: bytes, shape: tuple[int, ...]) -> list[MarkedObject]:
    (width, height, names), annotations = json.loads(text)
    check_size(width, height, shape)
    return each("annotation", annotations, lambda entry: _object(entry, shape, names))


def _image(entry: dict, annotations: list[tuple[str, str]], names: dict[str, str]) -> CocoImage:
    used = {category: names[category] for category, _ in annotations if category in names}
    head = json.dumps([entry.get("width"), entry.get("height"), used])
    text = f"[{head},[{','.join(text for _, text in annotations)}]]"
    file_name = str(entry.get("file_name") or f"image {entry.get('id')}")
    return CocoImage(entry.get("id"), file_name, text.encode())


def _object(entry: dict, shape: tuple[int, ...], names: dict[str, str]) -> MarkedObject:
    name = names.get(str(entry["category_id"]))
    if name is None:
        raise ValueError(f"category {entry['category_id']} is not listed")
    box = None
    if entry.get("bbox"):
        if len(entry["bbox"]) != 4:
            raise ValueError("a box needs four numbers")
        left, top, width, height = map(float, entry["bbox"])
        box = corners([left, top, left + width, top + height])
    polygons = _polygons(entry.get("segmentation") or [], shape)
    keys = entry.get("keypoints") or []
    points = vertices(
        keys[at : at + 2] for at in range(0, len(keys), 3) if keys[at + 2] == _VISIBLE
    )
    if not (box or polygons or points):
        raise KeyError("bbox")
    number = entry["id"] if isinstance(entry.get("id"), int) else None
    return MarkedObject(UNLABELLED, name, box, polygons, points, id=number)


def _polygons(segmentation: Any, shape: tuple[int, ...]) -> tuple[Vertices, ...]:
    if isinstance(segmentation, dict):
        return outlines(decode_runs(segmentation["counts"], shape))
    parts = segmentation if all(isinstance(part, list) for part in segmentation) else [segmentation]
    # COCO's own files have parts of one or two points, which cover nothing.
    return tuple(polygon for part in parts if len(polygon := paired(part, 0)) > 2)
