"""NAME.marks.json: each object's class, and the shapes that mark it.

Coordinates are (x, y) in pixels of the upright photo, from its top left corner, so that the
centre of the first pixel is (0.5, 0.5).
"""

import json
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from segment.colors import BACKGROUND
from segment.errors import InputError
from segment.limits import MAX_SEGMENTS
from segment.prompts import Box, Point, Prompts, Segment

FORMAT_VERSION = 1
_MAX_LABEL = 65_535
_MAX_COORDINATE = 1e7
_POLYGON_MARGIN = 0.05
"""How far outside a polygon its object may reach, as a share of its size."""

Vertices = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class MarkedObject:
    """Attributes:
    label: Its value in the marks image, and in the label file.
    name: Its class.
    box: Left, top, right and bottom. The object lies within it.
    polygons: Together, a first guess at the object.
    points, lines: Certainly on the object.
    id: Its number in the data set that it came from.
    """

    label: int
    name: str | None = None
    box: tuple[float, ...] | None = None
    polygons: tuple[Vertices, ...] = ()
    points: Vertices = ()
    lines: tuple[Vertices, ...] = ()
    id: int | None = None


@dataclass(frozen=True)
class Objects:
    """The objects of one photo. An entry with the background's label marks the background."""

    objects: tuple[MarkedObject, ...] = ()
    background: int = BACKGROUND

    def prompts(self, strokes: np.ndarray) -> Prompts:
        """These objects with painted `strokes`, whose other labels are objects of no class.

        `strokes` has the photo's shape, and may be blank. Objects with no mark are left out.
        """
        if strokes.ndim != 2 and any(_has_shapes(item) for item in self.objects):
            raise InputError("its shapes are flat, but the image is a stack: paint the marks.")
        painted = np.unique(strokes[strokes != 0]).tolist()
        marked = (o for o in self.objects if o.label in painted or _has_shapes(o))
        known = {o.label: (o.name, o.id) for o in marked}
        labels = [label for label in dict.fromkeys([*known, *painted]) if label != self.background]
        segments = [Segment(label, "object", *known.get(label, ())) for label in labels]
        boxed = [o for o in self.objects if (o.box or o.polygons) and o.label != self.background]
        dtype = np.min_scalar_type(max([self.background, *labels]))
        return Prompts(
            _with_lines(strokes.astype(dtype, copy=False), self.objects),
            (*segments, Segment(self.background, "background")),
            tuple(_point(o, xy, strokes.shape) for o in self.objects for xy in o.points),
            tuple(_box(item, strokes.shape) for item in boxed),
        )


def read_objects(path: Path) -> Objects:
    """Errors do not name the file: call this within `naming`."""
    try:
        return parse_objects(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}.") from error
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"it is not valid JSON ({error}): correct it.") from error


def parse_objects(content: Any) -> Objects:
    """From the file's decoded JSON."""
    if not isinstance(content, dict) or not isinstance(content.get("objects"), list):
        raise InputError("it has no list of objects: see docs/datasets.md for the format.")
    if content.get("format_version") != FORMAT_VERSION:
        raise InputError(f"its format_version is not {FORMAT_VERSION}: upgrade this program.")
    if len(content["objects"]) >= MAX_SEGMENTS:
        raise InputError(f"it has {MAX_SEGMENTS:,} objects or more: split the image.")
    objects = []
    for number, entry in enumerate(content["objects"], 1):
        try:
            objects.append(_parse_object(entry))
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"object {number} is malformed ({error}): correct it.") from error
    if len({item.label for item in objects}) < len(objects):
        raise InputError("two objects have the same label: give each its own.")
    return Objects(tuple(objects), _label(content.get("background", BACKGROUND)))


def encode_objects(objects: Objects) -> bytes:
    """JSON with a line for each object."""
    entries = (
        {"class" if key == "name" else key: value for key, value in vars(item).items()}
        for item in objects.objects
    )
    lines = ",\n".join(
        f"  {json.dumps({key: value for key, value in entry.items() if value not in (None, ())})}"
        for entry in entries
    )
    head = f'"format_version": {FORMAT_VERSION}, "background": {objects.background}'
    return f'{{{head}, "objects": [\n{lines}\n]}}\n'.encode()


def vertices(pairs: Any, least: int = 0) -> Vertices:
    """At least `least` pairs of coordinates, or a ValueError."""
    found = tuple((float(x), float(y)) for x, y in pairs)
    if len(found) < least:
        raise ValueError(f"a shape has fewer than {least} points")
    if not all(abs(number) < _MAX_COORDINATE for pair in found for number in pair):
        raise ValueError("a coordinate is out of range")
    return found


def corners(box: Any) -> tuple[float, ...]:
    """Left, top, right and bottom, or a ValueError."""
    if len(box) != 4:
        raise ValueError("a box needs four numbers")
    (left, top), (right, bottom) = vertices([box[:2], box[2:]])
    if right <= left or bottom <= top:
        raise ValueError("a box has no width or no height")
    return left, top, right, bottom


def _parse_object(entry: dict) -> MarkedObject:
    label, name, number = _label(entry["label"]), entry.get("class"), entry.get("id")
    if not isinstance(name, str | None) or not isinstance(number, int | None):
        raise ValueError("its class must be text, and its id a whole number")
    return MarkedObject(
        label,
        name or None,
        corners(entry["box"]) if entry.get("box") else None,
        tuple(vertices(polygon, 3) for polygon in entry.get("polygons") or ()),
        vertices(entry.get("points") or ()),
        tuple(vertices(line, 2) for line in entry.get("lines") or ()),
        number,
    )


def _label(value: Any) -> int:
    if type(value) is not int or not 0 < value <= _MAX_LABEL:
        raise InputError(f"a label must be a whole number from 1 to {_MAX_LABEL}.")
    return value


def _has_shapes(item: MarkedObject) -> bool:
    return bool(item.box or item.polygons or item.points or item.lines)


def _point(item: MarkedObject, xy: tuple[float, float], shape: tuple[int, ...]) -> Point:
    (x, y), (height, width) = xy, shape
    if not (0 <= x <= width and 0 <= y <= height):
        raise _outside(item, "point", shape)
    return Point(item.label, (min(int(y), height - 1), min(int(x), width - 1)))


def _box(item: MarkedObject, shape: tuple[int, ...]) -> Box:
    if item.box:
        low, high = np.reshape(item.box, (2, 2))
    else:
        outline = np.concatenate(item.polygons)
        margin = 1 + _POLYGON_MARGIN * np.ptp(outline, axis=0)
        low, high = outline.min(axis=0) - margin, outline.max(axis=0) + margin
    start = np.maximum(np.round(low[::-1]), 0).astype(int)
    stop = np.minimum(np.maximum(np.round(high[::-1]), np.round(low[::-1]) + 1), shape).astype(int)
    if (stop <= start).any():
        raise _outside(item, "box" if item.box else "polygon", shape)
    box = Box(item.label, tuple(start.tolist()), tuple(stop.tolist()))
    guess = Image.new("1", tuple((stop - start)[::-1].tolist()))
    for polygon in item.polygons:
        ImageDraw.Draw(guess).polygon(np.floor(polygon - start[::-1]).ravel().tolist(), fill=1)
    return replace(box, mask=np.asarray(guess)) if guess.getbbox() else box


def _with_lines(strokes: np.ndarray, objects: tuple[MarkedObject, ...]) -> np.ndarray:
    if not any(item.lines for item in objects):
        return strokes
    drawn = Image.new("I", strokes.shape[::-1])
    for item in objects:
        for line in item.lines:
            ImageDraw.Draw(drawn).line([math.floor(n) for xy in line for n in xy], item.label, 3)
    return np.where(strokes, strokes, np.asarray(drawn, strokes.dtype))


def _outside(item: MarkedObject, shape_name: str, shape: tuple[int, ...]) -> InputError:
    which = item.name or f"object {item.label}"
    size = f"{shape[1]} x {shape[0]}"
    return InputError(f"a {shape_name} of {which} lies outside the {size} photo: correct it.")
