"""NAME.report.json: what was done, and what came of it."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from segment.io.atomic import is_within
from segment.outputs.segmented import Segmented
from segment.prompts import BACKGROUND

FORMAT_VERSION = 1

Report = dict[str, Any]


def describe(segmented: Segmented) -> Report:
    """The part of a report that tells of the photo, the segments and the solve."""
    photo, marks, result = segmented.photo, segmented.marks, segmented.result
    segments = marks.prompts.segments if marks else ()
    return {
        "shape": list(photo.shape),
        "spacing": photo.spacing and list(photo.spacing),
        "unit": photo.unit,
        "slices": segmented.slices,
        "marks": marks and marks.reading,
        "object": segmented.values[segmented.object_label],
        "background": segmented.background and segmented.values[segmented.background],
        "names": {str(segmented.values[label]): name for label, name in segmented.names.items()},
        "ids": {str(segmented.values[s.label]): s.id for s in segments if s.id is not None},
        "unmarked": segmented.unmarked,
        "areas": {str(segmented.values[label]): area for label, area in segmented.areas.items()},
        "colors": {
            str(segmented.values[label]): f"#{bytes(color).hex()}"
            for label, color in segmented.colors.items()
        },
        "eigenvalues": result.eigenvalues.tolist(),
        "residuals": result.residuals.tolist(),
        "iterations": result.iterations,
        "solves": [asdict(solve) for solve in result.solves],
        "normalized_cut": result.normalized_cut,
        "notes": list(result.notes),
    }


def report_text(report: Report) -> str:
    """JSON in plain ASCII, which any console can show."""
    return json.dumps(report, indent=2, default=lambda number: number.item())


def read_report(path: Path) -> Report | None:
    """An earlier report, or None if there is none in this format."""
    try:
        report = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    is_ours = (
        isinstance(report, dict)
        and report.get("format_version") == FORMAT_VERSION
        and {"saved", "files", "inputs", "options", "areas", "object", "seconds"} <= report.keys()
        and all(map(is_within, report["files"]))
    )
    return _added_since_first_release(report) | report if is_ours else None


def is_cut_short(path: Path) -> bool:
    """Whether this is the beginning of a report, or what is left of one that was emptied."""
    start, content = b'{\n  "format_version"', path.read_bytes() if path.is_file() else b"?"
    return start.startswith(content[: len(start)]) and not content.endswith(b"\n}\n")


def _added_since_first_release(report: Report) -> Report:
    """The keys that version 0.1 did not write. Its page was alone in not timing the reading."""
    others = [int(value) for value in report["areas"] if int(value) != report["object"]]
    return {
        "background": others[0]
        if len(others) == 1
        else BACKGROUND
        if BACKGROUND in others
        else None,
        "names": {},
        "ids": {},
        "approved": "read" not in report["seconds"],
        "checksums": {},
    }
