"""Encodes marks as files that read back as exactly those marks."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from segment.colors import label_color
from segment.draw.marking import Marking
from segment.draw.saved_marks import read_file
from segment.errors import InputError
from segment.io.encoding import png, tiff
from segment.io.photos import Photo
from segment.job import Job
from segment.marks.objects_file import Objects, encode_objects
from segment.marks.reading import Marks
from segment.render.indexed import color_table, indexed

MarksFiles = dict[str, bytes]
"""Contents, by suffix."""


def encode_marks(marking: Marking, job: Job, photo: Photo) -> MarksFiles:
    """The first form in which the reader finds the same labels and roles.

    The reader infers what is unmarked and, without a NAME.marks.json, what is the background. No
    one form is always inferred rightly: a red ring round green may look like marks on red.
    """
    wanted = marking.marks()
    assert wanted is not None
    for files in _forms(marking):
        with TemporaryDirectory() as folder:
            paths = [Path(folder, f"trial.marks{suffix}") for suffix in files]
            for path, content in zip(paths, files.values(), strict=True):
                path.write_bytes(content)
            try:
                if _same(read_file(job, paths[0], photo), wanted):
                    return files
            except InputError:
                continue
    raise InputError(
        "These marks would be misread from a file. Your strokes are kept: start again "
        f"with --unmarked {marking.unmarked}, and save."
    )


def _forms(marking: Marking) -> Iterator[MarksFiles]:
    used = marking.used_objects()
    objects = tuple(item for item in used.objects if item.label != used.background)
    sidecar = {".json": encode_objects(Objects(objects, used.background))}
    is_plain = not any(item.name or item.box or item.polygons for item in objects)
    for suffix, content in _images(marking):
        if is_plain:
            yield {suffix: content}
        yield {suffix: content} | sidecar


def _images(marking: Marking) -> Iterator[tuple[str, bytes]]:
    values = marking.values
    if marking.excluded is not None:
        values = np.where(marking.excluded, np.int32(-1), values)
    if values.dtype == np.uint8 and marking.unmarked == 0:
        colors = {at: label_color(at) for at in (0, *marking.objects) if at < 256}
        colored = indexed(values, color_table(colors))
        yield ".png", png(colored)
        colored.info["transparency"] = 0
        yield ".png", png(colored.convert("RGBA"))
    if values.dtype in (np.uint8, np.uint16):
        yield ".png", png(Image.fromarray(values))
    else:
        yield ".tif", tiff(values, None, None)


def _same(read: Marks, wanted: Marks) -> bool:
    def roles(marks: Marks) -> list[tuple[object, ...]]:
        return [(marks.values[s.label], s.role, s.name) for s in marks.prompts.segments]

    return roles(read) == roles(wanted) and np.array_equal(read.array, wanted.array)
