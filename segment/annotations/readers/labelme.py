"""labelme's JSON: every kind of shape. Those that share a label and a group are one object."""

import base64
import io
import json
import math
from dataclasses import replace

import numpy as np
from PIL import Image

from segment.annotations.classes import IGNORED_NAME
from segment.annotations.readers.shapes import UNLABELLED, check_size, each, outlines
from segment.marks.objects_file import MarkedObject, Vertices, corners, vertices

_CIRCLE_VERTICES = 32


def names(text: bytes) -> list[str]:
    return [str(shape["label"]) for shape in json.loads(text)["shapes"]]


def read(text: bytes, shape: tuple[int, ...]) -> list[MarkedObject]:
    content = json.loads(text)
    check_size(content.get("imageWidth"), content.get("imageHeight"), shape)
    shapes = [entry for entry in content["shapes"] if entry.get("label") != IGNORED_NAME]
    parts = list(zip(shapes, each("shape", shapes, _object), strict=True))
    groups: dict[object, MarkedObject] = {}
    for entry, part in sorted(parts, key=lambda pair: _extent(pair[1]) is None):
        # An ungrouped point or line within an object of its class is a mark on that object.
        holders = (key for key, other in groups.items() if _lies_on(part, other))
        group = entry.get("group_id")
        key = next(holders, len(groups)) if group is None else (part.name, group)
        groups[key] = _merged(groups[key], part) if key in groups else part
    return list(groups.values())


def _object(entry: dict) -> MarkedObject:
    blank = MarkedObject(UNLABELLED, str(entry["label"]))
    points = vertices(entry["points"], 1)
    match entry.get("shape_type") or "polygon":
        case "rectangle":
            return replace(blank, box=corners(_bounds(points)))
        case "polygon" | "rotation" | "oriented_rectangle":
            return replace(blank, polygons=(vertices(points, 3),))
        case "circle":
            return replace(blank, polygons=(_circle(*vertices(points, 2)),))
        case "mask":
            return replace(blank, polygons=outlines(_mask(entry["mask"]), points[0]))
        case "point" | "points":
            return replace(blank, points=points)
        case "line" | "linestrip":
            return replace(blank, lines=(vertices(points, 2),))
        case other:
            raise ValueError(f"its type {other!r} is unknown")


def _circle(centre: tuple[float, float], rim: tuple[float, float]) -> Vertices:
    angles = np.linspace(0, math.tau, _CIRCLE_VERTICES, endpoint=False)
    return vertices(centre + math.dist(centre, rim) * np.c_[np.cos(angles), np.sin(angles)])


def _mask(text: str) -> np.ndarray:
    try:
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(text))).convert("L")) > 0
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError("its mask is no picture") from error


def _bounds(points: Vertices) -> list[float]:
    return [*np.min(points, axis=0), *np.max(points, axis=0)]


def _extent(item: MarkedObject) -> list[float] | None:
    boxed = (item.box[:2], item.box[2:]) if item.box else ()
    points = sum(item.polygons, vertices(boxed))
    return _bounds(points) if points else None


def _lies_on(part: MarkedObject, other: MarkedObject) -> bool:
    extent = _extent(other) if part.name == other.name and _extent(part) is None else None
    points = np.array(sum(part.lines, part.points))
    return extent is not None and bool(((extent[:2] <= points) & (points <= extent[2:])).all())


def _merged(first: MarkedObject, second: MarkedObject) -> MarkedObject:
    boxes = [box for box in (first.box, second.box) if box]
    return replace(
        first,
        box=corners(_bounds(vertices(np.reshape(boxes, (-1, 2))))) if boxes else None,
        polygons=first.polygons + second.polygons,
        points=first.points + second.points,
        lines=first.lines + second.lines,
    )
