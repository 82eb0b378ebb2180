"""Read marks given as points: a table of x, y and label, or a MATLAB cell array."""

import csv
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from segment.errors import InputError
from segment.io.decoding import opened
from segment.io.raster import describe_size

POINT_SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".mat"})
NO_POINT = -1

_COLUMN_NAMES = {
    "x": ("x", "col", "column"),
    "y": ("y", "row"),
    "z": ("z", "slice"),
    "label": ("label", "labels", "class", "segment"),
}
_DELIMITERS = (",", ";", "\t", "|", " ")
_LARGEST_LABEL = 2**31 - 1

Row = tuple[int, list[str]]


class Point(NamedTuple):
    """A marked pixel: `position` is (z,) y, x from 0, and `source` says where it was written."""

    position: tuple[int, ...]
    label: int
    source: str


def read_points(path: Path, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The flat index and the label of each marked pixel."""
    is_mat = path.suffix.lower() == ".mat"
    placed: dict[tuple[int, ...], Point] = {}
    for point in _mat_points(path, len(shape)) if is_mat else _table_points(path, len(shape)):
        if not all(0 <= at < length for at, length in zip(point.position, shape, strict=True)):
            raise InputError(
                f"{point.source} is outside the {describe_size(shape)} image: "
                f"x runs across and y down, from {int(is_mat)}."
            )
        earlier = placed.setdefault(point.position, point)
        if earlier.label != point.label:
            raise InputError(
                f"{earlier.source} and {point.source} give one pixel two labels: remove one."
            )
    if not placed:
        raise InputError("it holds no points: write a row of x, y and label for each.")
    indices = np.ravel_multi_index(tuple(np.array(list(placed)).T), shape)
    return np.asarray(indices), np.array([point.label for point in placed.values()])


def _point(coordinates: list[float], first: int, label: int, place: str) -> Point:
    """Coordinates are x, y (, z) counted from `first`; halves round up, as in MATLAB."""
    source = f"{place} ({', '.join(f'{value:g}' for value in coordinates)})"
    if not all(map(math.isfinite, coordinates)):
        raise InputError(f"{source} is not a position: correct or remove it.")
    return Point(tuple(math.floor(at + 0.5) - first for at in coordinates[::-1]), label, source)


def _mat_points(path: Path, dimensions: int) -> Iterator[Point]:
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
            yield _point(coordinates, 1, label, f"row {row} of segment {label}")


def _table_points(path: Path, dimensions: int) -> Iterator[Point]:
    with opened(path) as file:
        text = file.read().decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError("this is not UTF-8 text: save it as CSV UTF-8.")
    names = [*"xyz"[:dimensions], "label"]
    columns, rows = _find_table(text.splitlines(), names)
    for number, cells in rows:
        *coordinates, label = (
            _number(cells, column, name, number)
            for column, name in zip(columns, names, strict=True)
        )
        if not (label.is_integer() and 0 <= label <= _LARGEST_LABEL):
            raise InputError(f"row {number} has the label {label:g}: use whole numbers from 0.")
        yield _point(coordinates, 0, int(label), f"row {number}")


def _find_table(lines: list[str], names: list[str]) -> tuple[list[int], list[Row]]:
    """The column of each name, and the rows of data."""
    tables = [_split(lines, delimiter) for delimiter in _DELIMITERS]
    for rows in tables:
        for start, (_, header) in enumerate(rows):
            if columns := _named_columns(header, names):
                data = [row for row in rows[start + 1 :] if row[1] != header]
                has_units = data and _count_numbers(data[0][1]) == 0
                return columns, data[1:] if has_units else data
    # Commas come last, because beside another delimiter they are decimal marks.
    for rows in (*tables[1:], tables[0]):
        for start, (_, cells) in enumerate(rows):
            columns = [column for column, cell in enumerate(cells) if cell]
            if len(columns) == len(names) == _count_numbers(cells):
                return columns, rows[start:]
            if len(columns) >= len(names) or _count_numbers(cells) > 1:
                break
    raise InputError(f"no columns {', '.join(names)} were found: name them so in a header row.")


def _split(lines: list[str], delimiter: str) -> list[Row]:
    # numpy.savetxt writes its header behind the comment sign.
    lines = [re.sub(r"^# (?=x\W+y\b|y\W+x\b|label\W+[xy]\b)", "", line) for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error:
        return []
    return [(number, cells) for number, cells in rows if any(cells) and not _is_comment(cells)]


def _is_comment(cells: list[str]) -> bool:
    is_error = re.fullmatch(r"#(N/A|[A-Z/0]+[!?]|#+)", cells[0]) and len(cells) > 1
    return cells[0].startswith("#") and not is_error and not _named_columns(cells, ["x", "y"])


def _named_columns(header: list[str], names: list[str]) -> list[int]:
    """Where each name stands in the header, or nothing if one is missing."""
    words = [re.sub(r"[(\[].*|[#\s]", "", cell.lower()) for cell in header]
    # napari numbers the axes from the slowest.
    napari = {f"axis-{number}": axis for number, axis in enumerate(names[-2::-1])}
    words = [napari.get(word, word) for word in words]
    columns = [
        next((words.index(word) for word in _COLUMN_NAMES[name] if word in words), -1)
        for name in names
    ]
    return [] if -1 in columns else columns


def _count_numbers(cells: list[str]) -> int:
    return sum(_parse(cell) is not None for cell in cells)


def _parse(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def _number(cells: list[str], column: int, name: str, row: int) -> float:
    cell = cells[column] if column < len(cells) else ""
    if re.fullmatch(r"[1-9]\d?,\d{3}", cell):
        raise InputError(f"row {row} has {cell!r} as {name}, which reads two ways: drop the comma.")
    value = _parse(cell)
    if value is None:
        raise InputError(f"row {row} has {cell!r} as {name}: write a number, or remove the row.")
    return value
