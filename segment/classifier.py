"""The library's way to learn from marked images, and to segment others that have no marks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segment.errors import InputError
from segment.graph.pyramid import Level
from segment.options import Options, Progress
from segment.prompts import Prompts
from segment.region import Region
from segment.result import Segmentation
from segment.runtime import one_blas_thread
from segment.solve_log import SolveLog
from segment.solvers.class_marks import class_marks
from segment.solvers.classifier import Fitted
from segment.validation import as_prompts, informative, stored_level


@dataclass(frozen=True, eq=False)
class Example:
    """A marked image. The fields are the arguments of `segment_image` that have these names."""

    image: ArrayLike
    marks: ArrayLike | Prompts
    spacing: Sequence[float] | None = None
    roi: ArrayLike | None = None


class Classifier:
    """Takes marks as examples of classes, and finds those classes in other images.

        labels = Classifier().fit(image, marks).predict(other).labels

    Once fitted it holds only small arrays, so it is cheap to send to other processes.

    Args:
        **options: `tol` and `mu`, as in `Options`.
    """

    def __init__(self, **options: Any) -> None:
        self.options = replace(Options(**options), find_all=True)
        self._fitted: Fitted | None = None
        self._axes = self._channels = 0

    def fit(
        self,
        image: ArrayLike,
        marks: ArrayLike | Prompts,
        *,
        background: int | None = None,
        spacing: Sequence[float] | None = None,
        roi: ArrayLike | None = None,
    ) -> "Classifier":
        """Learn from one image. The arguments are those of `segment_image`."""
        return self.fit_examples([Example(image, marks, spacing, roi)], background=background)

    def fit_examples(
        self, examples: Sequence[Example], *, background: int | None = None
    ) -> "Classifier":
        """Learn from several images, in which a class has one label. Each may lack some classes."""
        if not examples:
            raise InputError("Give at least one example.")
        if background is not None and not (isinstance(background, Integral) and background > 0):
            raise InputError("background must be a label: a whole number from 1 up.")
        given = examples[0].marks
        axes = np.asarray(given.strokes if isinstance(given, Prompts) else given).ndim
        log, marked, channels = SolveLog(self.options), [], 0
        with one_blas_thread():
            for number, example in enumerate(examples, 1):
                try:
                    level = _as_stored(example.image, axes, channels, example.spacing, example.roi)
                    prompts = as_prompts(example.marks, level.shape, None)
                except InputError as error:
                    raise InputError(f"Example {number}: {error}") from error
                channels, background = level.values.shape[-1], background or prompts.background
                marked.append((level, Region(level.inside).clip(class_marks(prompts, level, log))))
            self._fitted = Fitted.of(marked, background)
        self._axes, self._channels = axes, channels
        return self

    def predict(
        self,
        image: ArrayLike,
        marks: ArrayLike | Prompts | None = None,
        *,
        spacing: Sequence[float] | None = None,
        roi: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Segmentation:
        """Label an image as the examples were. Its own `marks`, if any, correct the result.

        Raises:
            InputError: If its axes, channels or labels are not the examples'.
        """
        if (fitted := self._fitted) is None:
            raise InputError("Call fit before predict.")
        log, own = SolveLog(self.options, progress), None
        with one_blas_thread(), log.stage("prepare"):
            level = _as_stored(image, self._axes, self._channels, spacing, roi)
            region = Region(level.inside)
            if marks is not None:
                own = region.clip(class_marks(as_prompts(marks, level.shape, None), level, log))
                if len(unknown := np.setdiff1d(own[own != 0], fitted.labels)):
                    raise InputError(
                        f"The marks have label {unknown[0]}, which no example has: use the "
                        "examples' labels, or mark it in one of them."
                    )
            if own is not None and own.any():
                solution = fitted.solve_corrected(level, own, log)
            else:
                solution = fitted.solve(level, None, log)
        names = fitted.labels.astype(np.min_scalar_type(fitted.labels[-1]))
        return log.result(replace(solution, notes=tuple(region.notes)), names)


def _as_stored(
    image: ArrayLike,
    axes: int,
    channels: int,
    spacing: Sequence[float] | None,
    roi: ArrayLike | None,
) -> Level:
    """With the image's own values, so that exposures compare. Any `channels` will do if it is 0."""
    array = np.asarray(image)
    fits = array.ndim - axes in (0, 1) and (spacing is None or len(spacing) == axes)
    if channels and not fits:
        kind = "a picture" if axes == 2 else "a volume"
        raise InputError(f"The example is {kind}, and this image is not: use an example like it.")
    level = stored_level(array, axes, spacing, roi)
    values, telling = level.values, informative(level.values).shape[-1]
    if channels and channels not in (telling, values.shape[-1]):
        raise InputError(
            f"The image has {values.shape[-1]} channel{'s' * (values.shape[-1] > 1)} and the "
            f"example has {channels}: use an example like it, or pick the same with --channel."
        )
    return replace(level, values=np.ascontiguousarray(values[..., : channels or telling]))
