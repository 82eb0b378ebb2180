"""YOLO's text: on each line a class's number, and a box or a polygon in shares of the photo."""

from collections.abc import Sequence

import numpy as np

from segment.annotations.readers.shapes import UNLABELLED, each, paired
from segment.marks.objects_file import MarkedObject, corners, vertices

_MOST_CLASSES = 100_000
_OVERHANG = 0.5


def numbers(text: bytes) -> list[int]:
    """The classes that it uses."""
    return [_class_number(words[0]) for words in _lines(text)]


def numbered_name(number: int) -> str:
    """A class's name where no list gives one."""
    return f"class {number}"


def read(text: bytes, shape: tuple[int, ...], names: Sequence[str] = ()) -> list[MarkedObject]:
    return each("line", _lines(text), lambda words: _object(words, shape, names))


def _lines(text: bytes) -> list[list[str]]:
    return [line.split() for line in text.decode("utf-8-sig").splitlines() if line.strip()]


def _class_number(word: str) -> int:
    if not (float(word).is_integer() and 0 <= float(word) < _MOST_CLASSES):
        raise ValueError(f"{word} is no class's number")
    return int(float(word))


def _object(words: list[str], shape: tuple[int, ...], names: Sequence[str]) -> MarkedObject:
    number = _class_number(words[0])
    if names and number >= len(names):
        raise ValueError(f"class {number} is not among the {len(names)} that are named")
    name = names[number] if names else numbered_name(number)
    # Predictions end in a confidence, which makes the count odd.
    shares = np.array(paired(words[1 : len(words) - (len(words) + 1) % 2], 2))
    if abs(shares - 0.5).max() > 0.5 + _OVERHANG:
        raise ValueError("its coordinates must be shares of the photo's size, from 0 to 1")
    points = (shares * shape[::-1]).round(2)
    if len(points) > 2:
        return MarkedObject(UNLABELLED, name, polygons=(vertices(points),))
    centre, size = points
    return MarkedObject(UNLABELLED, name, corners([*(centre - size / 2), *(centre + size / 2)]))
