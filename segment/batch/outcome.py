"""What became of one image."""

from dataclasses import dataclass, field
from enum import StrEnum


class Status(StrEnum):
    """In the order of the contact sheet: what needs attention comes first."""

    FAILED = "failed"
    NO_MARKS = "no marks"
    NO_IMAGE = "no image"
    DONE = "done"
    UP_TO_DATE = "up to date"


@dataclass(frozen=True)
class Mask:
    """One segment as COCO holds it. `box` is left, top, width and height."""

    value: int
    area: int
    box: tuple[int, int, int, int]
    counts: str


@dataclass(frozen=True)
class Outcome:
    """A row of the summary. It is small, since a batch keeps one for every image.

    `name` is relative to the input folder, and `thumbnail` and `overlay` to the output folder.
    """

    name: str
    status: Status
    error: str = ""
    marks: str = ""
    notes: tuple[str, ...] = ()
    shape: tuple[int, ...] = ()
    areas: dict[str, int] = field(default_factory=dict)
    seconds: float | None = None
    iou: float | None = None
    thumbnail: str = ""
    overlay: str = ""
    masks: tuple[Mask, ...] = ()
