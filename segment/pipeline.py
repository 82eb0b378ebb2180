"""Chains the stages from an image and its marks to a segmentation."""

from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segment.errors import InputError
from segment.graph.pyramid import Level
from segment.methods import METHODS
from segment.options import Options, Progress
from segment.prompts import Prompts
from segment.region import Region
from segment.result import Segmentation
from segment.runtime import one_blas_thread
from segment.solve_log import SolveLog
from segment.solvers import Solver
from segment.validation import as_level, as_prompts, require_marks_or_segments


def segment_image(
    image: ArrayLike,
    marks: ArrayLike | Prompts | None = None,
    *,
    background: int | None = None,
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
        spacing: The size of a pixel along each spatial axis.
        roi: True where pixels are to be segmented. The rest get label 0.
        progress: Called often, with a few words on what is being done.
        **options: The fields of `Options`.

    Raises:
        InputError: If the arguments do not fit together.
        ConvergenceError: If a solve does not reach its tolerance.
    """
    segmenter = Segmenter(image, spacing=spacing, roi=roi, **options)
    return segmenter.segment(marks, progress, background=background)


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
    ) -> Segmentation:
        require_marks_or_segments(marks, self.options.segments)
        log = SolveLog(self.options, progress)
        with one_blas_thread():
            with log.stage("prepare"):
                level = self._as_level(marks.strokes if isinstance(marks, Prompts) else marks)
                region = Region(level.inside)
                if marks is not None:
                    prompts, names = as_prompts(marks, level.shape, background, region)
                    level = replace(level, inside=region.without_unmarked_islands(prompts.marks))
                solver = self._prepared(level)
            if marks is None:
                return log.result(solver.without_prompts(self.options.segments or 0, log))
            solution = solver.with_prompts(prompts, log)
        notes = (*region.notes, *solution.notes)
        solution = replace(solution, labels=region.settle(solution.labels), notes=notes)
        return log.result(solution, names)

    def _as_level(self, marks: ArrayLike | None) -> Level:
        if marks is not None:
            ndim = np.ndim(marks)
        elif self._spacing is not None:
            ndim = len(self._spacing)
        else:
            ndim = 2 if self._roi is None else np.ndim(self._roi)
        if self._level is None or len(self._level.shape) != ndim:
            level = as_level(self._image, ndim, self._spacing, self._roi)
            _require_supported(level, self.options)
            self._level, self._solver = level, None
        return self._level

    def _prepared(self, level: Level) -> Solver:
        # Marks can cut the region down, by leaving some of its islands out.
        if self._solver is None or not _same_region(level.inside, self._inside):
            kind = resolve_name(METHODS[self.options.method].solver)
            self._solver, self._inside = kind(level, self.options), level.inside
        return self._solver


def _same_region(one: np.ndarray | None, other: np.ndarray | None) -> bool:
    return one is other or (one is not None and other is not None and np.array_equal(one, other))


def _require_supported(level: Level, options: Options) -> None:
    method = METHODS[options.method]
    if not method.takes_volumes and len(level.shape) == 3:
        raise InputError(f"The {options.method} method takes 2-D pictures. Use --method color.")
    limit = method.most_pixels_at_once
    if options.all_at_once and np.prod(level.shape) > limit:
        raise InputError(
            f"Solving on all pixels at once is limited to {limit:,} of them. Scale the image "
            "down, or use --method color without --full-resolution."
        )
