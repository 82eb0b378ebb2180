"""summary.csv, objects.csv and index.html, each written a row at a time."""

import csv
import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from urllib.parse import quote

import jinja2

from segment.batch.outcome import Outcome, Status
from segment.batch.results import Result
from segment.io.tables import csv_row

_COLUMNS = ("name", "status", "error", "areas", "seconds", "marks", "notes", "counts", "confidence")


@dataclass(frozen=True, slots=True)
class Row:
    """An image. `classes` are those of `result.values`, and `counts` its objects by class."""

    outcome: Outcome
    result: Result | None = None
    classes: tuple[str, ...] = ()
    counts: Mapping[str, int] | None = None

    def fields(self) -> dict[str, object]:
        """As `--json` prints them."""
        outcome, result = self.outcome, self.result
        areas = (entry.split("=") for entry in (result.areas.split() if result else ()))
        return {
            "name": outcome.name,
            "status": outcome.status,
            "error": outcome.error,
            "areas": {value: int(area) for value, area in areas},
            "seconds": result and result.seconds,
            "marks": result.marks if result else "",
            "notes": result.notes if result else (),
            "counts": dict(self.counts or {}),
            "confidence": result and result.confidence,
            "iou": outcome.iou and round(outcome.iou, 4),
        }


def headline(outcomes: Sequence[Outcome]) -> str:
    """Such as "1 failed, 12 done; mean IoU 0.912 over 12"."""
    counts = Counter(outcome.status for outcome in outcomes)
    line = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    scores = [outcome.iou for outcome in outcomes if outcome.iou is not None]
    return f"{line}; mean IoU {fmean(scores):.3f} over {len(scores)}" if scores else line


def total_counts(rows: Iterable[Row]) -> Counter[str]:
    total: Counter[str] = Counter()
    for row in rows:
        total.update(row.counts)
    return total


def count_objects(folder: Path, result: Result, classes: Sequence[str]) -> Counter[str]:
    """By class. With `--find-all` a label is many objects, which only their table counts."""
    if table := result.file("objects"):
        return Counter(entry["class"] for entry in _read_table(folder / table))
    return Counter(() if result.finds_all else classes)


def summary_csv(rows: Sequence[Row]) -> Iterator[bytes]:
    columns = _COLUMNS + ("iou",) * any(row.outcome.iou is not None for row in rows)
    yield csv_row(columns)
    for row in rows:
        cells = row.fields() | {
            "areas": row.result.areas if row.result else "",
            "notes": " ".join(row.result.notes if row.result else ()),
            "counts": "; ".join(f"{name}={n}" for name, n in sorted((row.counts or {}).items())),
        }
        yield csv_row(cells[column] for column in columns)


def objects_csv(folder: Path, rows: Sequence[Row]) -> Iterator[bytes]:
    """Every image's table of objects. Their columns differ where their channels do."""
    tables = {
        row.outcome.name: folder / table
        for row in rows
        if row.result and (table := row.result.file("objects"))
    }
    headers = (_read_table(path).fieldnames or () for path in tables.values())
    columns = list(dict.fromkeys(name for header in headers for name in header))
    yield csv_row(["image", *columns])
    for name, path in tables.items():
        for entry in _read_table(path):
            yield csv_row([name, *(_whole(entry.get(column)) for column in columns)])


def contact_sheet(title: str, rows: Sequence[Row], links: Sequence[str]) -> Iterator[bytes]:
    """A static page: the problems, then the images, by name or with the lowest score first."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("segment.batch", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["url"] = lambda path: quote(os.fsencode(path))
    outcomes = [row.outcome for row in rows]
    shown = [row for row in rows if row.result]
    page = pages.get_template("contact_sheet.html").generate(
        title=title,
        headline=headline(outcomes),
        links=links,
        counts=total_counts(rows),
        problems=sorted((o for o in outcomes if o.error), key=lambda o: [*Status].index(o.status)),
        images=sorted(shown, key=lambda row: (row.outcome.iou is None, row.outcome.iou)),
    )
    return (piece.encode(errors="backslashreplace") for piece in page)


def _read_table(path: Path) -> csv.DictReader:
    """Cells that are not quoted are numbers."""
    text = path.read_bytes().decode("utf-8-sig", "replace") if path.is_file() else ""
    return csv.DictReader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC)


def _whole(cell: object) -> object:
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
