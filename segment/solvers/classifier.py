"""`find_all`: the marks are examples of classes, and whatever looks like them gets their label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import softmax

from segment.errors import InputError
from segment.evidence.classifier import STEPS, Marked, PixelClassifier, Ranking
from segment.graph.pyramid import Level
from segment.multiscale.cleanup import clean_labels, least_evidence
from segment.multiscale.strokes import over_whole_objects
from segment.options import Options
from segment.prompts import BACKGROUND, OBJECT, Prompts
from segment.solution import Solution
from segment.solve_log import SolveLog
from segment.solvers.class_marks import class_marks
from segment.spectral.eigensolver import Eigenpairs
from segment.spectral.partition import Partition

MAX_CLASSES = 40


class ClassifierSolver:
    def __init__(self, image: Level, options: Options) -> None:
        self._image = image

    def with_prompts(self, prompts: Prompts, log: SolveLog) -> Solution:
        with log.stage("fit"):
            marks = class_marks(prompts, self._image, log)
            fitted = Fitted.of([(self._image, marks)], prompts.background)
        solution = fitted.solve(self._image, marks, log)
        # Where objects share a class, the labels of all but the first are left without pixels.
        return replace(
            solution,
            labels=fitted.labels.astype(marks.dtype)[solution.labels],
            background=prompts.background,
            soft=partial(_spread, solution, fitted.labels, len(prompts.segments)),
        )

    def without_prompts(self, count: int, log: SolveLog) -> Solution:
        raise InputError("--find-all needs marks to learn from: leave out --segments.")


@dataclass(frozen=True)
class Fitted:
    """What is learned from marked images. Classes count from 1.

    Attributes:
        labels: Each class's label in the marks, after a 0.
        background: The class that is no object, if that is known.
        least: For each class, the summed log-odds that one of its components needs.
    """

    pixels: PixelClassifier
    labels: np.ndarray
    background: int | None
    least: np.ndarray

    @classmethod
    def of(cls, examples: Sequence[Marked], background: int | None) -> "Fitted":
        used = [np.unique(marks[marks != 0]) for _, marks in examples]
        labels = np.unique(np.concatenate([[0, background or 0], *used]).astype(np.int64))
        if not np.setdiff1d(labels, [0, background or 0]).size:
            raise InputError("The objects have no marks. Paint a stroke on a few of them.")
        if len(labels) == 2:  # Objects alone are marked.
            background = BACKGROUND if labels[1] != BACKGROUND else OBJECT
            labels = np.sort(np.append(labels, background))
        if len(labels) - 1 > MAX_CLASSES:
            raise InputError(
                f"The marks hold {len(labels) - 1:,} classes, and the limit is {MAX_CLASSES}. Give "
                "all objects of a kind one label."
            )
        numbered = [(image, _numbered(marks, labels)) for image, marks in examples if marks.any()]
        pixels = PixelClassifier.fit(numbered, len(labels) - 1)
        number = background and int(labels.searchsorted(background))
        least = least_evidence([marks for _, marks in numbered], len(labels) - 1)
        return cls(pixels, labels, number, least)

    def solve(self, image: Level, marks: np.ndarray | None, log: SolveLog) -> Solution:
        """The solution's labels are classes. `marks` are those that were fitted to, if any."""
        ranking = _rank(self.pixels, image, log)
        if marks is not None:
            marks = over_whole_objects(_numbered(marks, self.labels), ranking.best, image)
        return self._cleaned(ranking, image, marks, log)

    def solve_corrected(self, image: Level, marks: np.ndarray, log: SolveLog) -> Solution:
        """With marks that correct what `solve` gives, and teach for this image alone."""
        marks = _numbered(marks, self.labels)
        grown = over_whole_objects(marks, _rank(self.pixels, image, log).best, image)
        with log.stage("fit"):
            pixels = self.pixels.with_marks(image, marks)
        return self._cleaned(_rank(pixels, image, log), image, grown, log)

    def _cleaned(
        self, ranking: Ranking, image: Level, marks: np.ndarray | None, log: SolveLog
    ) -> Solution:
        with log.stage("refine"):
            labels = clean_labels(ranking, image, marks, self.least, log)
        return _solution(labels, ranking, self.background)


def _rank(pixels: PixelClassifier, image: Level, log: SolveLog) -> Ranking:
    with log.stage("classify"):
        return pixels.rank(image, partial(log.progress, "classify"))


def _numbered(marks: np.ndarray, labels: np.ndarray) -> np.ndarray:
    if labels[-1] == len(labels) - 1:
        return np.ascontiguousarray(marks, np.uint8)
    numbered, marked = np.zeros(marks.shape, np.uint8), marks != 0
    numbered[marked] = labels.searchsorted(marks[marked])
    return numbered


def _solution(labels: np.ndarray, ranking: Ranking, background: int | None) -> Solution:
    """No one solve covers the image, so the first class's log-odds stand in for an eigenvector."""
    odds = np.arange(-256, 256, dtype=np.float32) / STEPS
    nothing = np.zeros(0)
    pairs = Eigenpairs(nothing, odds[:, None], nothing, 0, 0.0)
    partition = Partition(nothing, pairs, nothing, partial(np.tanh, odds / 2))
    upsample, soft = partial(_by_odds, labels, ranking), partial(_probabilities, ranking)
    return Solution(labels, partition, upsample, background, soft=soft)


def _by_odds(labels: np.ndarray, ranking: Ranking, values: np.ndarray) -> np.ndarray:
    field = np.empty(labels.shape, np.float32)
    for target, own, best, margins in zip(
        field, labels, ranking.best, ranking.margins, strict=True
    ):
        steps = margins.astype(np.int16) * (own == best)
        target[...] = values[np.where(own == 1, 256 + steps, 255 - steps)] * (own > 0)
    return field


def _probabilities(ranking: Ranking) -> np.ndarray:
    scores = ranking.predict(None, np.arange(ranking.best.size))
    return softmax(scores, axis=0).reshape(-1, *ranking.best.shape)


def _spread(solution: Solution, labels: np.ndarray, count: int) -> np.ndarray:
    maps = np.zeros((count, *solution.labels.shape), np.float32)
    maps[labels[1:] - 1] = solution.probabilities()
    return maps
