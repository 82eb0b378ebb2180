"""Chains the stages from an image and its marks to a segmentation."""

from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segment.confinement import confine_to_boxes, with_boxes_round_marks
from segment.errors import InputError
from segment.graph.pyramid import Level
from segment.options import Options, Progress
from segment.prompting import Places, add_prompts
from segment.prompts import Prompts
from segment.region import Region
from segment.result import Segmentation
from segment.runtime import one_blas_thread
from segment.solve_log import SolveLog
from segment.solvers import Solver
from segment.validation import as_level, as_prompts, numbered_prompts, require_marks_or_segments


def segment_image(
    image: ArrayLike,
    marks: ArrayLike | Prompts | None = None,
    *,
    background: int | None = None,
    boxes: Places = (),
    points: Places = (),
    background_points: Places = (),
    spacing: Sequence[float] | None = None,
    roi: ArrayLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Segmentation:
    """Cut a picture or a volume into the regions that its marks point to.

    Args:
        image: 2 or 3 spatial axes, and optionally a last axis of channels, in any numeric type.
            Pixels that are NaN or infinite belong to no segment.
        marks: Integers of the spatial shape, 0 where unmarked. Leave out with `segments=K`; the
            spatial axes are then those of `spacing` or `roi`, or else the first two.
        background: The label that is no object.
        boxes: Each (x0, y0, x1, y1) holds an object. x1 and y1 are excluded.
        points, background_points: Each (x, y) lies on the object, or on the background.
        spacing: The size of a pixel along each spatial axis.
        roi: True where pixels are to be segmented. The rest get label 0.
        progress: Called often, with a few words on what is being done.
        **options: The fields of `Options`.

    Raises:
        InputError: If the arguments do not fit together.
        ConvergenceError: If a solve does not reach its tolerance.
    """
    segmenter = Segmenter(image, spacing=spacing, roi=roi, **options)
    return segmenter.segment(
        marks,
        progress,
        background=background,
        boxes=boxes,
        points=points,
        background_points=background_points,
    )


class Segmenter:
    """Segments one image many times, keeping what does not depend on the marks.

    The arguments are those of `segment_image`.
    """

    def __init__(
        self,
        image: ArrayLike,
        *,
        spacing: Sequence[float] | None = None,
        roi: ArrayLike | None = None,
        **options: Any,
    ) -> None:
        self.options = Options(**options)
        self._image, self._spacing, self._roi = np.asarray(image), spacing, roi
        self._level: Level | None = None
        self._inside: np.ndarray | None = None
        self._solver: Solver | None = None

    def prepare(self) -> None:
        """Do the work that needs no marks now, instead of in the first `segment`."""
        with one_blas_thread():
            self._prepared(self._as_level(None))

    def segment(
        self,
        marks: ArrayLike | Prompts | None = None,
        progress: Progress | None = None,
        *,
        background: int | None = None,
        boxes: Places = (),
        points: Places = (),
        background_points: Places = (),
    ) -> Segmentation:
        boxes, points, background_points = list(boxes), list(points), list(background_points)
        axes = [np.size(box) // 2 for box in boxes] + list(map(np.size, points + background_points))
        require_marks_or_segments(axes or None if marks is None else marks, self.options.segments)
        log = SolveLog(self.options, progress)
        with one_blas_thread(), log.stage("prepare"):
            strokes = marks.strokes if isinstance(marks, Prompts) else marks
            level = self._as_level(3 if strokes is None and 3 in axes else _ndim(strokes))
            if self.options.segments:
                if background is not None:
                    raise InputError("background names a label of the marks: leave it out.")
                return log.result(self._prepared(level).without_prompts(self.options.segments, log))
            given = np.zeros(level.shape, np.uint8) if marks is None else marks
            prompts = as_prompts(given, level.shape, background)
            return self._solve(add_prompts(prompts, boxes, points, background_points), level, log)

    def _solve(self, given: Prompts, level: Level, log: SolveLog) -> Segmentation:
        region = Region(level.inside)
        prompts, names = numbered_prompts(given, region)
        if self.options.find_all:  # Marks and boxes are only examples, which bind nothing else.
            solution = self._prepared(level).with_prompts(prompts, log)
            return log.result(replace(solution, notes=(*region.notes, *solution.notes)), names)
        prompts = with_boxes_round_marks(
            prompts, lambda unboxed: self._prepared(level).with_prompts(unboxed, log).labels
        )
        if level.inside is not None and _all_marked(prompts):
            level = replace(level, inside=region.without_unmarked_islands(prompts.marks))
        solution = self._prepared(level).with_prompts(prompts, log)
        labels = region.settle(solution.labels)
        confine_to_boxes(labels, prompts)
        notes = (*region.notes, *solution.notes)
        return log.result(replace(solution, labels=labels, notes=notes), names)

    def _as_level(self, ndim: int | None) -> Level:
        ndim = ndim or (_ndim(self._roi) or 2 if self._spacing is None else len(self._spacing))
        if self._level is None or len(self._level.shape) != ndim:
            level = as_level(self._image, ndim, self._spacing, self._roi)
            _require_supported(level, self.options)
            self._level, self._solver = level, None
        return self._level

    def _prepared(self, level: Level) -> Solver:
        # Marks can cut the region down, by leaving some of its islands out.
        if self._solver is None or not _same_region(level.inside, self._inside):
            kind = resolve_name(self.options.entry.solver)
            self._solver, self._inside = kind(level, self.options), level.inside
        return self._solver


def _ndim(array: ArrayLike | None) -> int | None:
    return None if array is None else np.ndim(array) or -1


def _all_marked(prompts: Prompts) -> bool:
    """Else an island without marks may still be a boxed object's, or the background's."""
    return not prompts.boxes and (prompts.background is None or prompts.background in prompts.marks)


def _same_region(one: np.ndarray | None, other: np.ndarray | None) -> bool:
    return one is other or (one is not None and other is not None and np.array_equal(one, other))


def _require_supported(level: Level, options: Options) -> None:
    method = options.entry
    if not method.takes_volumes and len(level.shape) == 3:
        raise InputError(f"The {options.method} method takes 2-D pictures. Use --method color.")
    limit = method.most_pixels_at_once
    if options.all_at_once and np.prod(level.shape) > limit:
        raise InputError(
            f"Solving on all pixels at once is limited to {limit:,} of them. Scale the image "
            "down, or use --method color without --full-resolution."
        )
