"""Find the columns and rows of a table in text, however a spreadsheet or a script saved it."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from segment.errors import InputError
from segment.io.decoding import opened

_COLUMN_NAMES = {
    "x": ("x", "col", "column"),
    "y": ("y", "row"),
    "z": ("z", "slice"),
    "left": ("xmin", "minx", "left", "bx", "x0", "x1", "x"),
    "top": ("ymin", "miny", "top", "by", "y0", "y1", "y"),
    "right": ("xmax", "maxx", "right", "x2", "x1"),
    "bottom": ("ymax", "maxy", "bottom", "y2", "y1"),
    "width": ("w", "width"),
    "height": ("h", "height"),
    "label": ("label", "labels", "class", "segment", "classname", "category", "name"),
    "image": ("image", "filename", "file", "imagename", "imageid"),
}
_BOX_COLUMNS = (("left", "top", "right", "bottom"), ("left", "top", "width", "height"))
_DELIMITERS = (",", ";", "\t", "|", " ")

Row = tuple[int, list[str]]
"""A line's number, and its cells."""


@dataclass(frozen=True)
class Table:
    """`columns` holds a box's sides or a point's axes, in order, and then any label and image."""

    columns: dict[str, int]
    rows: list[Row]

    @cached_property
    def _has_decimal_commas(self) -> bool:
        return any(re.fullmatch(r"\d+,\d+", cell) for _, cells in self.rows for cell in cells)

    def text(self, row: Row, name: str) -> str:
        cells, column = row[1], self.columns[name]
        return cells[column] if column < len(cells) else ""

    def number(self, row: Row, name: str) -> float:
        cell = self.text(row, name)
        found = f"row {row[0]} has {cell!r} as {name}"
        grouped = re.fullmatch(r"[1-9]\d?([,.])\d{3}", cell)
        if grouped and (grouped[1] == "," or self._has_decimal_commas):
            raise InputError(f"{found}, which reads two ways: write thousands with no separator.")
        value = parse_number(cell)
        if value is None:
            raise InputError(f"{found}: write a number, or remove the row.")
        return value


def read_table(path: Path, dimensions: int) -> Table:
    """The points or boxes of an image with so many axes."""
    with opened(path) as file:
        text = file.read().decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError("this is not UTF-8 text: save it as CSV UTF-8.")
    axes = [*"xyz"[:dimensions]]
    splits = [_split(text.splitlines(keepends=True), delimiter) for delimiter in _DELIMITERS]
    for table in _under_headers(splits, axes):
        return table
    # Commas come last, because beside another delimiter they are decimal marks.
    for rows in (*splits[1:], splits[0]):
        for start, (_, cells) in enumerate(rows):
            used = [column for column, cell in enumerate(cells) if cell]
            if len(used) == dimensions + 1 and _count_numbers(cells[: used[-1]]) == dimensions:
                return Table(dict(zip([*axes, "label"], used, strict=True)), rows[start:])
            if len(used) > dimensions or _count_numbers(cells) > 1:
                break
    raise InputError(f"no columns {', '.join(axes)}, label were found: name them in a header row.")


def parse_number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def _under_headers(splits: list[list[Row]], axes: list[str]) -> Iterator[Table]:
    for rows in splits:
        for start, (_, header) in enumerate(rows):
            if _count_numbers(header) < 2 and (columns := _named_columns(header, axes)):
                data = [row for row in rows[start + 1 :] if row[1] != header]
                has_units = data and _count_numbers(data[0][1]) == 0
                table = Table(columns, data[1:] if has_units else data)
                if "label" not in columns and "x" in columns:
                    _refuse_unnamed_labels(table, header)
                yield table


def _refuse_unnamed_labels(table: Table, header: list[str]) -> None:
    """Points without labels all mark the object, which is wrong if some column tells them apart."""
    for column, title in enumerate(header):
        is_known = column in table.columns.values() or re.match(r"(?i)(index|#|)$|axis-", title)
        cells = {cell for _, cells in table.rows for cell in cells[column : column + 1]}
        if not is_known and len(cells) > 1:
            raise InputError(
                f"it has no column `label`: give that name to {title!r} if it holds the labels, "
                "or remove it if all points are on the object."
            )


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


def _named_columns(header: list[str], axes: list[str]) -> dict[str, int]:
    """Where each name stands, or nothing if this is no header of boxes or of points."""
    words = [re.sub(r"[(\[].*|^bbox|[#\s_]", "", cell.lower()) for cell in header]
    # napari numbers the axes from the slowest, and may put time or channels before them.
    numbered = sorted((word for word in words if re.fullmatch(r"axis-\d", word)), reverse=True)
    words = [dict(zip(numbered, axes, strict=False)).get(word, word) for word in words]
    found = {
        name: next(words.index(word) for word in known if word in words)
        for name, known in _COLUMN_NAMES.items()
        if set(known) & set(words)
    }
    for names in (*_BOX_COLUMNS, axes):
        if len({found[name] for name in names if name in found}) == len(names):
            return {name: found[name] for name in (*names, "label", "image") if name in found}
    return {}


def _count_numbers(cells: list[str]) -> int:
    return sum(parse_number(cell) is not None for cell in cells)
