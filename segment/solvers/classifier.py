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
from segment.options import Options
from segment.prompts import Box, Prompts, Segment
from segment.solution import Solution
from segment.solve_log import SolveLog
from segment.solvers.color import ColorSolver
from segment.spectral.eigensolver import Eigenpairs
from segment.spectral.partition import Partition

MAX_CLASSES = 40
_MOST_BOXES = 20  # Of one class. More would add time, and nothing to learn.
_BOX_MARGIN = 0.5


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
        _check_count(len(labels) - 1)
        numbered = [(image, _numbered(marks, labels)) for image, marks in examples if marks.any()]
        pixels = PixelClassifier.fit(numbered, len(labels) - 1)
        number = background and int(labels.searchsorted(background))
        least = least_evidence([marks for _, marks in numbered], len(labels) - 1)
        return cls(pixels, labels, number, least)

    def corrected(self, image: Level, marks: np.ndarray) -> "Fitted":
        """With one more example, in the same labels."""
        return replace(self, pixels=self.pixels.with_marks(image, _numbered(marks, self.labels)))

    def solve(self, image: Level, marks: np.ndarray | None, log: SolveLog) -> Solution:
        """The solution's labels are classes. Marked pixels keep their marks."""
        with log.stage("classify"):
            ranking = self.pixels.rank(image, log.settings().tick or (lambda: None))
        with log.stage("refine"):
            numbered = None if marks is None else _numbered(marks, self.labels)
            labels = clean_labels(ranking, image, numbered, self.least, log)
        return _solution(labels, ranking, self.background)


def class_marks(prompts: Prompts, image: Level, log: SolveLog) -> np.ndarray:
    """The marks, with the object in each box, and with one label for each class.

    Objects of one name are one class, and so are the boxed objects that have no name.
    """
    boxed = {box.label for box in prompts.boxes}
    firsts: dict[object, int] = {}
    classes = {
        s.label: firsts.setdefault(s.name or (None if s.label in boxed else s.label), s.label)
        for s in prompts.segments
    }
    if not boxed and len(firsts) == len(classes):
        return prompts.marks
    table = np.zeros(max(classes) + 1, np.min_scalar_type(max(classes)))
    table[list(classes)] = list(classes.values())
    marks = table[prompts.marks]
    for label in firsts.values():
        boxes = [box for box in prompts.boxes if classes[box.label] == label]
        for box in boxes[:: len(boxes) // _MOST_BOXES + 1]:
            window = marks[box.window]
            window[_object_in(box, image, log) & (window == 0)] = label
    return marks


def _object_in(box: Box, image: Level, log: SolveLog) -> np.ndarray:
    """A mask of the box's shape, by the colour method."""
    margin = (np.subtract(box.stop, box.start) * _BOX_MARGIN).astype(int) + 2
    corner = np.maximum(box.start - margin, 0)
    crop = image.crop(tuple(map(slice, corner, box.stop + margin)))
    start, stop = (tuple((end - corner).tolist()) for end in (box.start, box.stop))
    moved = replace(box, label=1, start=start, stop=stop)
    segments = Segment(1, "object"), Segment(2, "background")
    prompts = Prompts(np.zeros(crop.shape, np.uint8), segments, boxes=(moved,))
    return ColorSolver(crop, Options()).with_prompts(prompts, log).labels[moved.window] == 1


def _check_count(count: int) -> None:
    if count < 2:
        raise InputError("The marks hold only one class. Mark the objects, and the background too.")
    if count > MAX_CLASSES:
        raise InputError(
            f"The marks hold {count:,} classes, and the limit is {MAX_CLASSES}. Give all objects "
            "of a kind one label."
        )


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
