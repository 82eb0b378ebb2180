"""Segments one photo as its strokes change, keeping what they do not affect."""

import threading
from dataclasses import replace

from segment.draw.brushes import brush_color
from segment.draw.ground import Ground
from segment.draw.strokes import Painter, Strokes
from segment.files.colors import object_among
from segment.files.label_images import count_values, renumber
from segment.files.marks import Marks
from segment.files.photos import Photo
from segment.files.segmented import Segmented
from segment.job import Job, make_segmenter

_ONE_AT_A_TIME = threading.RLock()
"""Shared by all photos, since a solve changes the process's limit on BLAS threads."""


class Solver:
    def __init__(self, job: Job, photo: Photo) -> None:
        self._photo = photo
        self._segmenter = make_segmenter(job, photo)
        self._painter: tuple[Ground, Painter] | None = None
        self._latest: tuple[tuple[Ground, Strokes], Segmented | None] | None = None

    def prepare(self) -> None:
        with _ONE_AT_A_TIME:
            self._segmenter.prepare()

    def segment(self, marks: Marks | None) -> Segmented:
        with _ONE_AT_A_TIME:
            result = self._segmenter.segment(marks.array if marks else None)
        return Segmented(self._photo, marks, result)

    def preview(self, ground: Ground, strokes: Strokes) -> Segmented | None:
        """The result of these strokes, or None until two labels are marked."""
        with _ONE_AT_A_TIME:
            if self._latest is None or self._latest[0] != (ground, strokes):
                painted = self.flatten(ground, strokes)
                segmented = self.segment(_as_marks(painted)) if len(painted.labels) > 1 else None
                self._latest = (ground, strokes), segmented
            return self._latest[1]

    def flatten(self, ground: Ground, strokes: Strokes) -> Ground:
        """The ground with the strokes painted into it."""
        with _ONE_AT_A_TIME:
            if self._painter is None or self._painter[0] is not ground:
                self._painter = ground, Painter(ground.values, ground.unmarked)
            values = self._painter[1].paint(strokes).copy()
        labels = tuple(value for value in count_values(values) if value != ground.unmarked)
        lost_object = labels and ground.object_value not in labels
        chosen = object_among(labels) if lost_object else ground.object_value
        return replace(ground, values=values, labels=labels, object_value=chosen)


def _as_marks(painted: Ground) -> Marks:
    array, values = renumber(painted.values, list(painted.labels), painted.unmarked)
    chosen = next(label for label, value in values.items() if value == painted.object_value)
    colors = {label: brush_color(value) for label, value in values.items()}
    return Marks(array, chosen, values, "strokes from the page", painted.unmarked, colors)
