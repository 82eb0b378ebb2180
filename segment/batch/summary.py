"""summary.csv and index.html."""

import csv
import io
import os
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from urllib.parse import quote

import jinja2

from segment.batch.outcome import Outcome, Status

_COLUMNS = ("name", "status", "error", "areas", "seconds", "marks", "notes")
_FORMULA_STARTS = ("=", "+", "-", "@")


def headline(outcomes: Sequence[Outcome]) -> str:
    """Such as "1 failed, 12 done; mean IoU 0.912 over 12"."""
    counts = Counter(outcome.status for outcome in outcomes)
    line = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    scores = [outcome.iou for outcome in outcomes if outcome.iou is not None]
    return f"{line}; mean IoU {fmean(scores):.3f} over {len(scores)}" if scores else line


def summary_row(outcome: Outcome) -> dict[str, object]:
    return {column: getattr(outcome, column) for column in (*_COLUMNS, "iou")}


def summary_csv(outcomes: Sequence[Outcome], scored: bool) -> bytes:
    text = io.StringIO()
    # Quoted, or a spreadsheet that splits at semicolons could find a formula inside a name.
    writer = csv.DictWriter(
        text, _COLUMNS + ("iou",) * scored, extrasaction="ignore", quoting=csv.QUOTE_NONNUMERIC
    )
    writer.writeheader()
    for outcome in outcomes:
        row = summary_row(outcome) | {
            "areas": " ".join(f"{value}={area}" for value, area in outcome.areas.items()),
            "notes": " ".join(outcome.notes),
            "iou": outcome.iou and round(outcome.iou, 4),
        }
        writer.writerow({column: _inert(cell) for column, cell in row.items()})
    return _encode(text.getvalue())


def contact_sheet(title: str, outcomes: Sequence[Outcome]) -> bytes:
    """A static page: failures first, then the images, by name or with the lowest score first."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("segment.batch", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["url"] = lambda path: quote(os.fsencode(path))
    problems = [outcome for outcome in outcomes if outcome.error]
    images = [outcome for outcome in outcomes if not outcome.error]
    page = pages.get_template("contact_sheet.html").render(
        title=title,
        headline=headline(outcomes),
        problems=sorted(problems, key=lambda outcome: list(Status).index(outcome.status)),
        images=sorted(images, key=lambda outcome: (outcome.iou is None, outcome.iou)),
    )
    return _encode(page)


def _inert(cell: object) -> object:
    """A leading apostrophe makes a spreadsheet show a formula as text."""
    if isinstance(cell, str) and (cell.startswith(_FORMULA_STARTS) or cell[:1].isspace()):
        return f"'{cell}"
    return cell


def _encode(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # File names need not be valid Unicode.
