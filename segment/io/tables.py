"""Rows of CSV in which text stays text."""

import csv
import io
from collections.abc import Iterable

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_row(cells: Iterable[object]) -> bytes:
    """Text is quoted, or a spreadsheet that splits at semicolons could find a formula in it."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_inert, cells))
    return text.getvalue().encode(errors="backslashreplace")  # File names need not be Unicode.


def _inert(cell: object) -> object:
    """A leading apostrophe makes a spreadsheet show a formula as text."""
    if isinstance(cell, str) and (cell.startswith(_FORMULA_STARTS) or cell[:1].isspace()):
        return f"'{cell}"
    return cell
