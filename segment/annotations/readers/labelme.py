"""labelme's JSON: every kind of shape. Those that share a label and a group are one object."""

import base64
import io
import json
import math
from collections import defaultdict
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
    parts = zip(shapes, each("shape", shapes, _object), strict=True)
    groups: dict[object, MarkedObject] = {}
    extents: dict[str | None, list[tuple[object, list[float]]]] = defaultdict(list)
    for entry, part in sorted(parts, key=lambda pair: bool(pair[1].points or pair[1].lines)):
        group, marks = entry.get("group_id"), sum(part.lines, part.points)
        key: object = len(groups) if group is None else (part.name, group)
        if not marks:
            extents[part.name].append((key, list(part.box or _bounds(sum(part.polygons, ())))))
        elif group is None:
            # An ungrouped point or line within an object of its class is a mark on that object.
            span = _bounds(marks)
            key = next((at for at, extent in extents[part.name] if _holds(extent, span)), key)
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
            polygons = outlines(_mask(entry["mask"]), points[0])
            return replace(
                blank, polygons=polygons, box=None if polygons else corners(_bounds(points))
            )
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


def _holds(outer: list[float], inner: list[float]) -> bool:
    return all(outer[axis] <= inner[axis] and inner[axis + 2] <= outer[axis + 2] for axis in (0, 1))


def _merged(first: MarkedObject, second: MarkedObject) -> MarkedObject:
    boxes = [box for box in (first.box, second.box) if box]
    return replace(
        first,
        box=corners(_bounds(vertices(np.reshape(boxes, (-1, 2))))) if boxes else None,
        polygons=first.polygons + second.polygons,
        points=first.points + second.points,
        lines=first.lines + second.lines,
    )
