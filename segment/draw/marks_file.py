"""Encodes marks as a file that reads back as exactly those marks."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from segment.colors import label_color
from segment.draw.saved_marks import SavedMarks, read_saved
from segment.errors import InputError
from segment.io.encoding import png, tiff
from segment.io.photos import Photo
from segment.job import Job
from segment.render.indexed import color_table, indexed

MarksFile = tuple[str, bytes]
"""A suffix and the content."""


def encode_marks(marks: SavedMarks, job: Job, photo: Photo) -> MarksFile:
    """The first form in which the reader finds the same labels, and if possible the same object.

    The reader infers what is unmarked and what is the object, and no one form is always
    inferred rightly: a label image whose red surrounds its green looks like marks on red.
    """
    faithful = []
    with TemporaryDirectory() as folder:
        for suffix, content in _forms(marks):
            trial = Path(folder, f"marks{suffix}")
            trial.write_bytes(content)
            read = read_saved(replace(job, marks=trial), photo)
            if read.unmarked == marks.unmarked and np.array_equal(read.values, marks.values):
                if read.object_value == marks.object_value:
                    return suffix, content
                faithful.append((suffix, content))
    if not faithful:
        raise InputError(
            "These marks would be misread from a file. Your strokes are kept: start again "
            f"with --unmarked {marks.unmarked}, and save."
        )
    return faithful[0]


def _forms(marks: SavedMarks) -> Iterator[MarksFile]:
    values = marks.values
    if values.dtype == np.uint8 and marks.unmarked == 0:
        colored = indexed(values, color_table({at: label_color(at) for at in marks.labels}))
        yield ".png", png(colored)
        colored.info["transparency"] = 0
        yield ".png", png(colored.convert("RGBA"))
    if values.dtype in (np.uint8, np.uint16):
        yield ".png", png(Image.fromarray(values))
    else:
        yield ".tif", tiff(values, None, None)
