"""Adds boxes and clicks to marks, and gives each to a segment."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from segment.errors import InputError
from segment.prompts import BACKGROUND, OBJECT, Box, Point, Prompts, Segment

Places = Iterable[Sequence[float]]


def add_prompts(
    given: Prompts, boxes: Places = (), points: Places = (), background_points: Places = ()
) -> Prompts:
    """Boxes are (x0, y0, x1, y1) and points (x, y), with z after each y in a volume.

    The first box is the main object's and each further one a new object's, unless it holds another
    object's marks. A point belongs to the smallest box round it, or else to the main object.
    """
    shape = given.strokes.shape
    spans = [_span(box, shape) for box in boxes]
    inner, outer = ([_position(at, shape) for at in part] for part in (points, background_points))
    if not (spans or inner or outer or len(given.segments) == 1):
        return given
    background = _background_of(given)
    objects = [label for label in given.objects if label != background]
    if not (objects or spans or inner):
        raise InputError(
            "Only the background is marked. Mark the object too, or give it a box or a point."
        )
    unused = (label for label in count(OBJECT) if label not in (*given.labels, background))
    objects = objects or [next(unused)]
    placed: list[Box] = []
    for start, stop in spans:
        free = [label for label in objects if all(box.label != label for box in given.boxes)]
        free = [label for label in free if all(box.label != label for box in placed)]
        held = given.marks[Box(0, start, stop).window]
        label = max(free, key=lambda label: np.count_nonzero(held == label), default=None)
        # With several boxes, an object that is marked elsewhere waits for its own.
        if label is None or (len(spans) > 1 and label in given.marks and label not in held):
            objects.append(label := next(unused))
        placed.append(Box(label, start, stop))
    every_box = (*given.boxes, *placed)
    clicks = [Point(_owner(at, every_box, objects[0]), at) for at in inner]
    clicks += [Point(background, at) for at in outer]
    if clash := set(inner) & set(outer):
        raise InputError(f"{_text(clash.pop()[::-1])} is given as object and background: drop one.")
    known = {segment.label: segment for segment in given.segments}
    segments = [replace(known.get(label, Segment(label)), role="object") for label in objects]
    segments.append(replace(known.get(background, Segment(background)), role="background"))
    strokes = _shared_out(given.strokes, objects[0], placed) if len(placed) > 1 else given.strokes
    return Prompts(strokes, tuple(segments), (*given.points, *clicks), every_box)


def _background_of(given: Prompts) -> int:
    """The stated one; else label 2, the second of two labels, or a new one."""
    if given.background is not None:
        return given.background
    unstated = [segment.label for segment in given.segments if segment.role is None]
    if BACKGROUND in unstated:
        return BACKGROUND
    if len(given.segments) == 2 and unstated:
        return unstated[-1]
    return next(label for label in count(BACKGROUND) if label not in given.labels)


def _owner(position: tuple[int, ...], boxes: Sequence[Box], main: int) -> int:
    around = [box for box in boxes if box.holds(position)]
    return min(around, key=lambda box: box.size).label if around else main


def _shared_out(strokes: np.ndarray, main: int, boxes: Sequence[Box]) -> np.ndarray:
    """With one colour on several boxed objects, the strokes in a box are that box's."""
    shared = strokes.astype(np.min_scalar_type(max(strokes.max(), *(box.label for box in boxes))))
    for box in sorted(boxes, key=lambda box: -box.size):
        shared[box.window][strokes[box.window] == main] = box.label
    return shared


def _span(box: Sequence[float], shape: tuple[int, ...]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    corners = _numbers(box, 2 * len(shape), "box").reshape(2, -1)[:, ::-1]
    if (corners[1] <= corners[0]).any():
        raise InputError(
            f"The box {_text(box)} has no area: give its top left corner and then its bottom "
            "right, as X0,Y0,X1,Y1."
        )
    if (corners[0] < 0).any() or (corners[1] > shape).any():
        raise InputError(_outside("box", box, shape))
    return tuple(map(math.floor, corners[0])), tuple(map(math.ceil, corners[1]))


def _position(point: Sequence[float], shape: tuple[int, ...]) -> tuple[int, ...]:
    position = np.floor(_numbers(point, len(shape), "point")[::-1] + 0.5)
    if (position < 0).any() or (position >= shape).any():
        raise InputError(_outside("point", point, shape))
    return tuple(map(int, position))


def _numbers(given: Sequence[float], length: int, name: str) -> np.ndarray:
    numbers = np.asarray(given)
    if (
        numbers.shape != (length,)
        or numbers.dtype.kind not in "iuf"
        or not np.isfinite(numbers).all()
    ):
        raise InputError(f"Give each {name} as {length} numbers, in a list: {given} is not one.")
    return numbers


def _outside(name: str, given: Sequence[float], shape: tuple[int, ...]) -> str:
    size = "×".join(map(str, shape[::-1]))
    return f"The {name} {_text(given)} lies outside the {size} image: x runs across and y down."


def _text(numbers: Sequence[float]) -> str:
    return ",".join(f"{number:g}" for number in numbers)
