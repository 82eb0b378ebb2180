"""Read marks given as coordinates: a table of points or boxes, or a MATLAB cell array."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from segment.errors import InputError
from segment.io.decoding import opened
from segment.io.raster import describe_size
from segment.marks.label_images import from_values
from segment.marks.marked import Marks
from segment.marks.roles import named_segment
from segment.marks.tables import Row, Table, parse_number, read_table
from segment.prompts import BACKGROUND, OBJECT, Box, Point, Prompts, Segment

_LARGEST_LABEL = 2**31 - 1


class _Entry(NamedTuple):
    """A point's x, y (, z) or a box's sides, with the place where they were written."""

    numbers: list[float]
    value: int
    place: str

    def __str__(self) -> str:
        return f"{self.place} ({', '.join(f'{number:g}' for number in self.numbers)})"


def read_points(path: Path, shape: tuple[int, ...], unmarked: int | None) -> Marks:
    """The points or boxes of a file, but for those whose label is `unmarked`."""
    is_mat, are_boxes = path.suffix.lower() == ".mat", False
    named: dict[int, Segment] = {}
    if is_mat:
        entries = list(_mat_entries(path, len(shape)))
    else:
        table = read_table(path, len(shape))
        are_boxes = "left" in table.columns
        entries, named = _table_entries(table, are_boxes)
    entries = [entry for entry in entries if entry.value != unmarked]
    if not entries:
        raise InputError("it holds no points: write a row of x, y and label for each.")
    for entry in entries:
        if not all(map(math.isfinite, entry.numbers)):
            raise InputError(f"{entry} is not a position: correct or remove it.")
    given = np.array([entry.value for entry in entries])
    noun = (("point", "points"), ("box", "boxes"))[are_boxes][len(entries) > 1]
    unmarked = -1 if unmarked is None else unmarked
    marks = from_values(given, np.unique(given).tolist(), unmarked, f"{len(entries)} {noun}")
    labelled = list(zip(marks.array.tolist(), entries, strict=True))
    segments = tuple(
        replace(named.get(value, Segment(0, "object" if are_boxes else None)), label=label)
        for label, value in marks.values.items()
    )
    points = () if are_boxes else _points(labelled, shape, first=int(is_mat))
    boxes = tuple(_box(*pair, shape) for pair in labelled) if are_boxes else ()
    blank = np.zeros(shape, marks.array.dtype)
    return replace(marks, prompts=Prompts(blank, segments, points, boxes))


def _points(
    labelled: Iterable[tuple[int, _Entry]], shape: tuple[int, ...], first: int
) -> tuple[Point, ...]:
    """Coordinates count from `first`; halves round up, as in MATLAB."""
    placed: dict[tuple[int, ...], tuple[int, _Entry]] = {}
    for label, entry in labelled:
        position = tuple(math.floor(at + 0.5) - first for at in entry.numbers[::-1])
        if not all(0 <= at < length for at, length in zip(position, shape, strict=True)):
            raise InputError(
                f"{entry} is outside the {describe_size(shape)} image: "
                f"x runs across and y down, from {first}."
            )
        earlier_label, earlier = placed.setdefault(position, (label, entry))
        if earlier_label != label:
            raise InputError(f"{earlier} and {entry} give one pixel two labels: remove one.")
    return tuple(Point(label, position) for position, (label, _) in placed.items())


def _box(label: int, entry: _Entry, shape: tuple[int, ...]) -> Box:
    """Detectors' boxes often overhang the picture, so they are cut to it."""
    if len(shape) != 2:
        raise InputError("its boxes are flat, but the image is a stack: give points, or paint.")
    low, high = np.reshape(entry.numbers, (2, 2))[:, ::-1]
    start, stop = np.floor(low).clip(0, shape).astype(int), np.ceil(high).clip(0, shape).astype(int)
    if (high <= low).any() or (stop <= start).any() or (high < 2).all():
        raise InputError(
            f"{entry} is no box in the {describe_size(shape)} image: give its left, top, right "
            "and bottom in pixels."
        )
    return Box(label, tuple(start.tolist()), tuple(stop.tolist()))


def _table_entries(table: Table, are_boxes: bool) -> tuple[list[_Entry], dict[int, Segment]]:
    """The rows, and the segment of each value that stands for a name."""
    if "image" in table.columns and len({table.text(row, "image") for row in table.rows}) > 1:
        raise InputError("its rows belong to several images: save one file for each.")
    names = [name for name in table.columns if name not in ("label", "image")]
    places = np.reshape(
        [[table.number(row, name) for name in names] for row in table.rows], (-1, len(names))
    )
    if "width" in names:
        places[:, 2:] += places[:, :2]
    values, named = _labels(table, are_boxes)
    rows = zip(places.tolist(), values, table.rows, strict=True)
    return [_Entry(numbers, value, f"row {row[0]}") for numbers, value, row in rows], named


def _labels(table: Table, are_boxes: bool) -> tuple[list[int], dict[int, Segment]]:
    """Numbers are kept. Otherwise each box is an object of its own, and so is each points' name."""
    has_labels = "label" in table.columns
    texts = [table.text(row, "label") if has_labels else "" for row in table.rows]
    if any(parse_number(text) is not None for text in texts) or (has_labels and "" in texts):
        return [_whole_label(table, row) for row in table.rows], {}
    unused = (value for value in count(OBJECT) if value != BACKGROUND)
    segments: dict[object, Segment] = {}
    keys = list(range(len(texts))) if are_boxes else [text.casefold() for text in texts]
    for key, text, row in zip(keys, texts, table.rows, strict=True):
        if key not in segments:
            segment = named_segment(BACKGROUND, text)
            if segment.role == "object":
                segment = Segment(next(unused), "object", text or None)
            elif are_boxes:
                raise InputError(f"row {row[0]} is a box of background: box the objects only.")
            segments[key] = segment
    return [segments[key].label for key in keys], {s.label: s for s in segments.values()}


def _whole_label(table: Table, row: Row) -> int:
    label = table.number(row, "label")
    if not (label.is_integer() and 0 <= label <= _LARGEST_LABEL):
        raise InputError(f"row {row[0]} has the label {label:g}: use whole numbers from 0.")
    return int(label)


def _mat_entries(path: Path, dimensions: int) -> Iterator[_Entry]:
    from scipy.io import loadmat

    with opened(path) as file:
        try:
            variables = loadmat(file)
        except NotImplementedError:
            raise InputError("MATLAB 7.3 files are not read: save it with -v7.") from None
    cells = {
        name: value for name, value in variables.items() if getattr(value, "dtype", None) == "O"
    }
    if "pts" not in cells and len(cells) != 1:
        raise InputError("it has no cell array `pts`: save one list of (x, y) for each segment.")
    for label, cell in enumerate(cells.get("pts", next(iter(cells.values()))).ravel("F"), start=1):
        if cell.size and (cell.dtype.kind not in "iuf" or cell.shape[1:] != (dimensions,)):
            raise InputError(f"segment {label} is no list of points: save {dimensions} columns.")
        for row, coordinates in enumerate(cell.tolist() if cell.size else [], start=1):
            yield _Entry(coordinates, label, f"row {row} of segment {label}")
