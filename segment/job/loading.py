"""From a job's files to its segmentation."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import reduce
from itertools import count
from pathlib import Path

import numpy as np

import segment
from segment.errors import InputError
from segment.io.pairing import find_marks
from segment.io.photos import Photo, read_photo
from segment.job.request import Job
from segment.marks.reading import Marks, read_marks, read_roi
from segment.options import Progress
from segment.outputs.segmented import Segmented
from segment.prompts import Prompts
from segment.settings import Pointing


def load_photo(job: Job) -> Photo:
    """The photo, with the job's spacing in place of the file's."""
    photo = read_photo(job.photo, job.reading.axes, job.reading.channels)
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
            alone=not (job.pointing or job.examples),
        )
    elif job.marked:
        marks = job.marked.marks(photo)
    if not job.pointing:
        return marks
    blank = Marks(Prompts(np.zeros(photo.shape, np.uint8), ()), {}, "")
    return _with_pointing(marks or blank, job.pointing)


def with_examples(job: Job, photos: Iterable[Path], scribbles: Path | None = None) -> Job:
    """The job, learning from these photos. Their marks are beside them or in `scribbles`."""
    folder = scribbles if scribbles and scribbles.is_dir() else None
    examples = []
    for photo in map(Path.absolute, photos):
        if (marks := find_marks(photo, folder)) is None:
            raise InputError(f"The example {photo} has no marks: paint them with `segment draw`.")
        examples.append(Job(photo, marks.absolute(), reading=job.reading))
    if not examples:
        return job
    options, named = replace(job.options, find_all=True), job.named | {"find_all"}
    return replace(job, examples=tuple(examples), options=options, named=named)


def with_learned(job: Job) -> Job:
    """The job with its examples fitted. A batch and the page do this once, for all their photos."""
    if job.learned or not job.examples:
        return job
    from segment.examples import MarkedPhoto, learn

    def load(example: Job) -> MarkedPhoto:
        photo = load_photo(example)
        marks = load_marks(example, photo)
        assert marks is not None
        return MarkedPhoto(example.photo, photo, marks, region_of(example, photo, marks))

    return replace(job, learned=learn(map(load, job.examples), job.options))


def region_of(job: Job, photo: Photo, marks: Marks | None = None) -> np.ndarray | None:
    """Where to segment: in the ROI, but not where the photo is transparent or marks exclude it."""
    masks = [read_roi(job.reading.roi, photo)] if job.reading.roi else []
    if photo.alpha is not None and not photo.alpha.all():
        masks.append(photo.alpha > 0)
    if marks and marks.excluded is not None:
        masks.append(~marks.excluded)
    return reduce(np.logical_and, masks) if masks else None


def make_segmenter(job: Job, photo: Photo, marks: Marks | None = None) -> "segment.Segmenter":
    """The library, set up for this photo."""
    roi, spacing = region_of(job, photo, marks), photo.spacing or (1.0,) * len(photo.shape)
    # scipy loads only here, so bad inputs and up-to-date jobs do not wait for it.
    return segment.Segmenter(photo.pixels, spacing=spacing, roi=roi, **asdict(job.options))


def segment_photo(job: Job, photo: Photo, marks: Marks | None, progress: Progress) -> Segmented:
    if learned := with_learned(job).learned:
        region, marks = region_of(job, photo, marks), learned.marks(photo, marks)
        result = learned.predict(photo, marks, region, progress)
    else:
        prompts = marks.prompts if marks else None
        result = make_segmenter(job, photo, marks).segment(prompts, progress)
    return Segmented(photo, marks, result, job.options.find_all)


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
