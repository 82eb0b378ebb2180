"""The marks that are on disk, over which new strokes are painted."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from skimage.measure import label as label_components
from skimage.measure import regionprops

from segment.colors import OBJECT
from segment.errors import InputError
from segment.io.checksums import checksum
from segment.io.photos import Photo
from segment.job import Job, load_marks
from segment.marks.label_images import renumber

_MOST_TAGS = 200


@dataclass(frozen=True, eq=False)
class SavedMarks:
    """Marks as the values that their file holds, so that saving can keep those values.

    Attributes:
        labels: The values that are labels, ascending.
        sha256: That of the file, if there is one.
        problem: Why the file could not be read, in which case nothing is marked.
    """

    values: np.ndarray
    unmarked: int
    object_value: int
    labels: tuple[int, ...] = ()
    sha256: str | None = None
    problem: str | None = None

    @cached_property
    def tags(self) -> list[dict[str, float]]:
        """A place on each connected mark, where the page writes the mark's label."""
        if not self.labels:
            return []
        numbered, _ = renumber(self.values, list(self.labels), self.unmarked)
        parts = sorted(regionprops(label_components(numbered)), key=lambda part: -part.area)
        middles = (part.coords[len(part.coords) // 2].tolist() for part in parts[:_MOST_TAGS])
        return [{"x": x + 0.5, "y": y + 0.5, "value": int(self.values[y, x])} for y, x in middles]


def read_saved(job: Job, photo: Photo) -> SavedMarks:
    """The job's marks. Marks that cannot be read must not keep the user from painting new ones."""
    sha256 = checksum(job.marks)
    try:
        marks = load_marks(job, photo)
    except InputError as error:
        return replace(_blank(job, photo), sha256=sha256, problem=str(error))
    if marks is None:
        return _blank(job, photo)
    unmarked = marks.unmarked if job.reading.unmarked is None else job.reading.unmarked
    labels = tuple(sorted(marks.values.values()))
    table = np.full(max(marks.values) + 1, unmarked, _smallest_type(unmarked, labels[-1]))
    table[list(marks.values)] = list(marks.values.values())
    return SavedMarks(
        table[marks.array], unmarked, marks.values[marks.object_label], labels, sha256
    )


def _blank(job: Job, photo: Photo) -> SavedMarks:
    unmarked = job.reading.unmarked or 0
    values = np.full(photo.shape, unmarked, _smallest_type(unmarked))
    return SavedMarks(values, unmarked, OBJECT + (unmarked == OBJECT))


def _smallest_type(*numbers: int) -> np.dtype:
    return np.result_type(*map(np.min_scalar_type, numbers))
