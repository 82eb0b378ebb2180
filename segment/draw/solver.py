"""Segments one photo as its marks change, keeping what they do not affect."""

import math
import threading
from collections import deque
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

import segment
from segment.draw.edits import Edits
from segment.draw.marking import Marking, Replay
from segment.graph.resizing import resize_nearest
from segment.io.photos import Photo
from segment.job import Job, make_segmenter, segment_photo
from segment.marks.reading import Marks
from segment.options import Options, Progress
from segment.outputs.segmented import Segmented
from segment.prompts import Prompts

_MOST_SOLVED_DIRECTLY = 1_000_000
_PREVIEW_PIXELS = 800_000


@dataclass(frozen=True)
class Question:
    """All that a result depends on. `marks` are those of `base`, as its file gave them."""

    job: Job
    base: Marking
    edits: Edits = ()
    marks: Marks | None = None

    def has_method_of(self, other: "Question") -> bool:
        return self.job.options == other.job.options and self.job.learned is other.job.learned


class Solver:
    """Solves on `photo`, which is the image itself or a copy `factor` times smaller."""

    def __init__(self, photo: Photo, factor: int = 1) -> None:
        self.photo, self.replay, self._factor = photo, Replay(factor), factor
        self._segmenters: dict[Options, tuple[np.ndarray | None, segment.Segmenter]] = {}
        self._answers: deque[tuple[Question, Marks | None, Segmented]] = deque(maxlen=2)
        self._lock = threading.Lock()

    def prepare(self, job: Job, base: Marking) -> None:
        with self._lock:
            if not job.learned:
                self._segmenter(job, self.replay(base, ()).marks()).prepare()

    def known(self, question: Question) -> Segmented | None:
        """The answer, if it was given lately. This never waits."""
        for asked, _, segmented in tuple(self._answers):
            is_same = asked.base is question.base and asked.edits == question.edits
            if is_same and asked.has_method_of(question):
                return segmented
        return None

    def answer(self, question: Question, progress: Progress = lambda _: None) -> Segmented | None:
        """None while no object is marked."""
        with self._lock:
            if known := self.known(question):
                return known
            marks = question.marks if self._factor == 1 and not question.edits else None
            marks = marks or self.replay(question.base, question.edits).marks()
            if not (question.job.learned or (marks and marks.prompts.objects)):
                return None
            segmented = self._solve(question, marks, progress)
            self._answers.appendleft((question, marks, segmented))
            return segmented

    def _solve(self, question: Question, marks: Marks | None, progress: Progress) -> Segmented:
        job = question.job
        if job.learned or marks is None:
            return segment_photo(job, self.photo, marks, progress)
        for asked, used, segmented in self._answers:
            if used and asked.has_method_of(question) and _same_problem(used, marks, job.options):
                return replace(segmented, marks=marks)
        result = self._segmenter(job, marks).segment(marks.prompts, progress)
        return Segmented(self.photo, marks, result, job.options.find_all)

    def _segmenter(self, job: Job, marks: Marks | None) -> "segment.Segmenter":
        excluded, kept = marks.excluded if marks else None, self._segmenters.get(job.options)
        if kept is None or kept[0] is not excluded:
            if self._factor > 1:  # The small copy has the region as its alpha.
                job = replace(job, reading=replace(job.reading, roi=None))
            kept = self._segmenters[job.options] = excluded, make_segmenter(job, self.photo, marks)
        return kept[1]


def quick_solver(photo: Photo, region: np.ndarray | None) -> Solver | None:
    """For a large photo, a solver on a copy of about the screen's size."""
    if (pixels := math.prod(photo.shape)) <= _MOST_SOLVED_DIRECTLY:
        return None
    factor = math.ceil(math.sqrt(pixels / _PREVIEW_PIXELS))
    small = np.asarray(Image.fromarray(photo.display).reduce(factor))
    shape = small.shape[:2]
    alpha = None if region is None else resize_nearest(region, shape) * np.uint8(255)
    profile = photo.icc_profile if photo.pixels.ndim == 3 else None
    return Solver(Photo(small, shape, alpha, photo.spacing, icc_profile=profile), factor)


def has_quick_answer(options: Options) -> bool:
    """Only a method that works from coarse to fine gives much the same on a smaller copy."""
    return not (options.all_at_once or options.find_all)


def _same_problem(one: Marks, other: Marks, options: Options) -> bool:
    """Saving or renaming changes the marks, but not what is solved."""

    def parts(prompts: Prompts) -> tuple[object, ...]:
        segments = [(s.label, s.role, options.find_all and s.name) for s in prompts.segments]
        return segments, prompts.points, prompts.boxes

    def arrays(marks: Marks) -> list[np.ndarray]:
        found = marks.prompts.strokes, marks.excluded, *(box.mask for box in marks.prompts.boxes)
        return [np.zeros(0) if array is None else array for array in found]

    is_alike = parts(one.prompts) == parts(other.prompts)
    return is_alike and all(map(np.array_equal, arrays(one), arrays(other)))
