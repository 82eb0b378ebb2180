"""From a job's files to its segmentation."""

from dataclasses import asdict, replace
from itertools import count

import numpy as np

import segment
from segment.errors import InputError
from segment.io.photos import Photo, read_photo
from segment.job.request import Job
from segment.marks.reading import Marks, read_marks, read_roi
from segment.options import Progress
from segment.outputs.segmented import Segmented
from segment.prompts import Prompts
from segment.settings import Pointing


def load_photo(job: Job) -> Photo:
    """The photo, with the job's spacing in place of the file's."""
    photo = read_photo(job.photo, job.reading.axes)
    spacing = job.reading.spacing
    if spacing is None:
        return photo
    if len(spacing) != len(photo.shape):
        axes = ",".join("ZYX"[-len(photo.shape) :])
        raise InputError(f"{job.photo} has {len(photo.shape)} axes: give --spacing as {axes}.")
    return replace(photo, spacing=spacing)


def load_marks(job: Job, photo: Photo) -> Marks | None:
    """All that is said about the photo: its marks file or annotations, and boxes and points."""
    marks = None
    if job.marks:
        marks = read_marks(
            job.marks,
            photo,
            must_link=job.reading.must_link,
            cannot_link=job.reading.cannot_link,
            unmarked=job.reading.unmarked,
        )
    elif job.marked:
        marks = job.marked.marks(photo)
    if not job.pointing:
        return marks
    blank = Marks(Prompts(np.zeros(photo.shape, np.uint8), ()), {}, "")
    return _with_pointing(marks or blank, job.pointing)


def make_segmenter(job: Job, photo: Photo) -> "segment.Segmenter":
    """The library, set up for this photo. Fully transparent pixels lie outside its region."""
    roi: np.ndarray | None = read_roi(job.reading.roi, photo) if job.reading.roi else None
    if photo.alpha is not None and not photo.alpha.all():
        roi = photo.alpha > 0 if roi is None else np.logical_and(roi, photo.alpha)
    spacing = photo.spacing or (1.0,) * len(photo.shape)
    # scipy loads only here, so bad inputs and up-to-date jobs do not wait for it.
    return segment.Segmenter(photo.pixels, spacing=spacing, roi=roi, **asdict(job.options))


def segment_photo(job: Job, photo: Photo, marks: Marks | None, progress: Progress) -> Segmented:
    result = make_segmenter(job, photo).segment(marks.prompts if marks else None, progress)
    return Segmented(photo, marks, result)


def _with_pointing(marks: Marks, pointing: Pointing) -> Marks:
    from segment.prompting import add_prompts

    prompts, values = add_prompts(marks.prompts, **asdict(pointing)), dict(marks.values)
    for label in sorted(set(prompts.labels) - set(values)):
        values[label] = next(
            at for at in count(label) if at not in (*values.values(), marks.unmarked)
        )
    nouns = ("box", "boxes"), ("point", "points"), ("background point", "background points")
    counts = zip(map(len, asdict(pointing).values()), nouns, strict=True)
    given = ", ".join(f"{number} {noun[number > 1]}" for number, noun in counts if number)
    reading = f"{marks.reading}; {given}" if marks.reading else given
    return replace(marks, prompts=prompts, values=values, reading=reading)
