"""What the readers share. They raise ValueError, KeyError or TypeError for a malformed entry."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from segment.annotations.polygons import inner_polygons
from segment.errors import InputError
from segment.marks.objects_file import MarkedObject, Vertices, vertices

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
UNLABELLED = 0
"""The label of an object that has yet to be numbered."""

Item = TypeVar("Item")


def each(
    word: str, items: Iterable[Item], read: Callable[[Item], MarkedObject]
) -> list[MarkedObject]:
    """Read the items, naming the one that is malformed."""
    objects = []
    for number, item in enumerate(items, 1):
        try:
            objects.append(read(item))
        except MALFORMED as error:
            raise malformed(f"{word} {number}", error) from error
    return objects


def malformed(what: str, error: Exception) -> InputError:
    reason = f"it has no {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
    return InputError(f"{what} is malformed ({reason}): correct it.")


def check_size(width: Any, height: Any, shape: tuple[int, ...]) -> None:
    """Shapes that were drawn at another size would mark the wrong pixels."""
    stated = round(float(height or 0)), round(float(width or 0))
    if all(stated) and stated != shape:
        turned = stated == shape[::-1]
        advice = "they seem to ignore its EXIF rotation" if turned else "use the photo they are for"
        raise InputError(
            f"the annotations are for {stated[1]} x {stated[0]} pixels, "
            f"but the photo has {shape[1]} x {shape[0]}: {advice}."
        )


def paired(numbers: list, least: int = 3) -> Vertices:
    """From x, y, x, y and so on."""
    if len(numbers) % 2:
        raise ValueError("a polygon has an odd number of coordinates")
    return vertices(zip(numbers[::2], numbers[1::2], strict=True), least)


def outlines(mask: np.ndarray, corner: tuple[float, float] = (0, 0)) -> tuple[Vertices, ...]:
    """The polygons of a mask whose top left corner lies at `corner` (x, y)."""
    return tuple(vertices(polygon + corner) for polygon in inner_polygons(mask))
