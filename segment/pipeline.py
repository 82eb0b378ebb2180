"""Chains the stages from an image and its marks to a segmentation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segment.affinity.folding import MOST_CLASSES, Folding
from segment.affinity.pyramid import Level
from segment.errors import InputError
from segment.journal import Journal
from segment.limits import MAX_PIXELS_AT_ONCE
from segment.methods import CoarseToFine, Outcome, Published
from segment.options import Options, Progress
from segment.region import Region
from segment.result import Segmentation
from segment.runtime import one_blas_thread
from segment.validation import as_level, as_marks, number_labels, require_marks_or_segments


def segment_image(
    image: ArrayLike,
    marks: ArrayLike | None = None,
    *,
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
        spacing: The size of a pixel along each spatial axis.
        roi: True where pixels are to be segmented. The rest get label 0.
        progress: Called often, with a few words on what is being done.
        **options: The fields of `Options`.

    Raises:
        InputError: If the arguments do not fit together.
        ConvergenceError: If a solve does not reach its tolerance.
    """
    return Segmenter(image, spacing=spacing, roi=roi, **options).segment(marks, progress)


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
        self._method: CoarseToFine | Published | None = None

    def prepare(self) -> None:
        """Do the work that needs no marks now, instead of in the first `segment`."""
        with one_blas_thread():
            self._prepared(self._as_level(None))

    def segment(
        self, marks: ArrayLike | None = None, progress: Progress | None = None
    ) -> Segmentation:
        require_marks_or_segments(marks, self.options.segments)
        journal = Journal(self.options, progress)
        with one_blas_thread():
            with journal.stage("prepare"):
                level = self._as_level(marks)
                region = Region(level.inside)
                if marks is not None:
                    numbered, names = number_labels(region.clip(as_marks(marks, level.shape)))
                    level = replace(level, inside=region.without_unmarked_islands(numbered))
                method = self._prepared(level)
            if marks is None:
                outcome = method.without_marks(self.options.segments or 0, journal)
                labels = outcome.labels
            else:
                outcome, labels = _with_any_number(method, numbered, level, journal)
                labels = _renamed(region.settle(labels), names)
        return journal.result(
            labels, outcome.partition, outcome.spread, outcome.normalized_cut, region.notes
        )

    def _as_level(self, marks: ArrayLike | None) -> Level:
        if marks is not None:
            ndim = np.ndim(marks)
        elif self._spacing is not None:
            ndim = len(self._spacing)
        else:
            ndim = 2 if self._roi is None else np.ndim(self._roi)
        if self._level is None or len(self._level.shape) != ndim:
            self._level, self._method = as_level(self._image, ndim, self._spacing, self._roi), None
            _require_supported(self._level, self.options)
        return self._level

    def _prepared(self, level: Level) -> CoarseToFine | Published:
        kind = Published if self.options.method == "paper" else CoarseToFine
        # Marks can cut the region down, by leaving some of its islands out.
        if self._method is None or not _same_region(level.inside, self._inside):
            self._method, self._inside = kind(level, self.options), level.inside
        return self._method


def _with_any_number(
    method: CoarseToFine | Published, marks: np.ndarray, level: Level, journal: Journal
) -> tuple[Outcome, np.ndarray]:
    if marks.max() <= MOST_CLASSES:
        outcome = method.with_marks(marks, journal)
        return outcome, outcome.labels
    with journal.stage("fold"):
        painted = marks != 0
        folding = Folding(np.argwhere(painted), marks[painted], level.spacing)
        outcome = method.with_marks(folding.classes[marks], journal)
        return outcome, folding.unfold(outcome.labels)


def _same_region(one: np.ndarray | None, other: np.ndarray | None) -> bool:
    return one is other or (one is not None and other is not None and np.array_equal(one, other))


def _renamed(labels: np.ndarray, names: np.ndarray) -> np.ndarray:
    return labels.astype(names.dtype, copy=False) if names[-1] == len(names) - 1 else names[labels]


def _require_supported(level: Level, options: Options) -> None:
    if options.method != "color" and len(level.shape) == 3:
        raise InputError(f"The {options.method} method takes 2-D pictures. Use --method color.")
    limit = MAX_PIXELS_AT_ONCE[options.method]
    if (options.method == "paper" or options.full_resolution) and np.prod(level.shape) > limit:
        raise InputError(
            f"Solving on all pixels at once is limited to {limit:,} of them. Scale the image "
            "down, or use --method color without --full-resolution."
        )
