"""Segments one photo as its strokes change, keeping what they do not affect."""

import threading
from dataclasses import replace

from segment.colors import BACKGROUND, object_among
from segment.draw.brushes import brush_color
from segment.draw.saved_marks import SavedMarks
from segment.draw.strokes import Painter, Strokes
from segment.io.photos import Photo
from segment.job import Job, make_segmenter
from segment.marks.label_images import count_values, renumber
from segment.marks.reading import Marks
from segment.outputs.segmented import Segmented
from segment.prompts import Prompts, with_roles

_ONE_AT_A_TIME = threading.RLock()
"""Shared by all photos, since a solve changes the process's limit on BLAS threads."""


class Solver:
    def __init__(self, job: Job, photo: Photo) -> None:
        self._photo = photo
        self._segmenter = make_segmenter(job, photo)
        self._painter: tuple[SavedMarks, Painter] | None = None
        self._latest: tuple[tuple[SavedMarks, Strokes], Segmented | None] | None = None

    def prepare(self) -> None:
        with _ONE_AT_A_TIME:
            self._segmenter.prepare()

    def segment(self, marks: Marks | None) -> Segmented:
        with _ONE_AT_A_TIME:
            result = self._segmenter.segment(marks.prompts if marks else None)
        return Segmented(self._photo, marks, result)

    def preview(self, saved: SavedMarks, strokes: Strokes) -> Segmented | None:
        """The result of these strokes, or None until two labels are marked."""
        with _ONE_AT_A_TIME:
            if self._latest is None or self._latest[0] != (saved, strokes):
                painted = self.flatten(saved, strokes)
                segmented = self.segment(_as_marks(painted)) if len(painted.labels) > 1 else None
                self._latest = (saved, strokes), segmented
            return self._latest[1]

    def flatten(self, saved: SavedMarks, strokes: Strokes) -> SavedMarks:
        """The saved with the strokes painted into it."""
        with _ONE_AT_A_TIME:
            if self._painter is None or self._painter[0] is not saved:
                self._painter = saved, Painter(saved.values, saved.unmarked)
            values = self._painter[1].paint(strokes).copy()
        labels = tuple(value for value in count_values(values) if value != saved.unmarked)
        lost_object = labels and saved.object_value not in labels
        chosen = object_among(labels) if lost_object else saved.object_value
        return replace(saved, values=values, labels=labels, object_value=chosen)


def _as_marks(painted: SavedMarks) -> Marks:
    array, values = renumber(painted.values, list(painted.labels), painted.unmarked)
    chosen = next(label for label, value in values.items() if value == painted.object_value)
    colors = {label: brush_color(value) for label, value in values.items()}
    background = next((at for at, value in values.items() if value == BACKGROUND), None)
    segments = with_roles(list(values), chosen, None if background == chosen else background)
    return Marks(
        Prompts(array, segments), values, "strokes from the page", painted.unmarked, colors
    )
