"""The marks that are on disk, over which new edits are made."""

from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np

from segment.annotations.entry import Entry as Annotations
from segment.annotations.entry import NoObjectsError
from segment.draw.marking import Marking
from segment.errors import InputError
from segment.io.checksums import checksum, digest
from segment.io.photos import Photo
from segment.job import Job
from segment.marks.objects_file import MarkedObject, Objects, read_objects
from segment.marks.reading import Marks, read_marks
from segment.prompts import BACKGROUND, OBJECT

_WHITE = 255


@dataclass(frozen=True, eq=False)
class SavedMarks:
    """Attributes:
    files: Every marks file of the photo. The first is the one that is read.
    sha256: Their `files_checksum`.
    problem: Why they could not be read, in which case nothing is marked.
    """

    files: list[Path]
    sha256: str | None
    marking: Marking
    marks: Marks | None = None
    problem: str | None = None


def files_checksum(files: list[Path]) -> str | None:
    sums = [checksum(path) or "unreadable" for path in files]
    return digest("".join(sums).encode()) if len(sums) > 1 else next(iter(sums), None)


def read_saved(job: Job, files: list[Path], photo: Photo) -> SavedMarks:
    """The job's marks. Marks that cannot be read must not keep the user from painting new ones."""
    sha256, problem = files_checksum(files), None
    marks, objects = None, Objects()
    try:
        marks, objects = _read(job, photo)
    except NoObjectsError:
        pass
    except InputError as error:
        problem = str(error)
    marks = marks if marks and marks.values else None
    return SavedMarks(files, sha256, _as_marking(job, photo, marks, objects), marks, problem)


def read_file(job: Job, path: Path, photo: Photo) -> Marks:
    """Unlike a run, the page can start from marks that are blank or only background."""
    return read_marks(path, photo, unmarked=job.reading.unmarked, alone=False)


def _read(job: Job, photo: Photo) -> tuple[Marks | None, Objects]:
    """The marks, and the shapes as their file has them."""
    if job.marks:
        marks, sidecar = read_file(job, job.marks, photo), job.inputs.get("objects", job.marks)
        return marks, read_objects(sidecar) if sidecar.suffix.lower() == ".json" else Objects()
    if isinstance(job.marked, Annotations):
        return job.marked.marks(photo), job.marked.objects(photo)
    return None, Objects()


def _as_marking(job: Job, photo: Photo, marks: Marks | None, shapes: Objects) -> Marking:
    # Examples offer their classes as brushes.
    offered = job.learned.marks(photo) if job.learned else None
    known = marks or offered
    unmarked = job.reading.unmarked
    unmarked = (known.unmarked if known else 0) if unmarked is None else unmarked
    labels = known.values if known else {}
    dtype = np.result_type(*map(np.min_scalar_type, (unmarked, *labels.values())))
    table = np.full(max(labels, default=0) + 1, unmarked, dtype)
    table[list(labels)] = list(labels.values())
    values = table[marks.array] if marks else np.full(photo.shape, unmarked, dtype)
    objects = _objects(offered, Objects()) | _objects(marks, shapes)
    excluded = marks.excluded if marks else None
    return Marking(values, unmarked, *_first_brushes(known, unmarked), objects, excluded)


def _objects(marks: Marks | None, shapes: Objects) -> dict[int, MarkedObject]:
    """Points and lines are left out: as pixels of the marks, they can be erased."""
    if marks is None:
        return {}
    listed = {item.label: replace(item, points=(), lines=()) for item in shapes.objects}
    boxes = {box.label: (*box.start[::-1], *box.stop[::-1]) for box in marks.prompts.boxes}
    found = (
        listed.get(s.label) or MarkedObject(marks.values[s.label], s.name, boxes.get(s.label))
        for s in marks.prompts.segments
    )
    return {item.label: item for item in found}


def _first_brushes(marks: Marks | None, unmarked: int) -> tuple[int, int]:
    """The values of Object and Background. Green stays Object when all of it has been erased."""
    taken = {unmarked, *(marks.values.values() if marks else ())}
    free = (value for value in count(OBJECT) if value not in taken)
    if marks is None or marks.prompts.background is None:
        return next(free), next(free)
    background = marks.values[marks.prompts.background]
    main = next((marks.values[label] for label in marks.prompts.objects), None)
    is_ours = background in (0, BACKGROUND) and OBJECT not in taken and (main or 0) < _WHITE
    return next(free) if is_ours or main is None else main, background
