"""What became of one image."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    """In the order of the contact sheet: what needs attention comes first."""

    FAILED = "failed"
    NOT_RUN = "not run"
    UNSAVED = "unsaved strokes"
    NO_MARKS = "no marks"
    NO_IMAGE = "no image"
    NO_OBJECTS = "no objects"
    KEPT = "kept"
    DONE = "done"
    UP_TO_DATE = "up to date"


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a batch knows of an image beyond its report. It is small, as there is one for each.

    Attributes:
        name: Relative to the input folder.
        has_result: Whether its report holds, and belongs in the exports.
        shape: Given where it has no objects, and so no report.
        detail, notes: For the console.
    """

    name: str
    status: Status
    error: str = ""
    has_result: bool = False
    iou: float | None = None
    shape: tuple[int, ...] = ()
    detail: str = ""
    notes: tuple[str, ...] = ()
