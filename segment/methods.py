"""The two ways from an image to labels: coarse to fine, and the paper's, all at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segment.affinity.band import refine
from segment.affinity.canvas import Canvas, Features
from segment.affinity.coarse import partition_marked, partition_unmarked
from segment.affinity.fields import enlarge_field
from segment.affinity.folding import MOST_CLASSES, Folding
from segment.affinity.palette import fit_palette
from segment.affinity.pyramid import Level, build_pyramid
from segment.affinity.seeds import MarkedPixels, detail_needed, marks_by_level, place_seeds
from segment.journal import Journal
from segment.options import Options
from segment.spectral.fastge import FastGE
from segment.spectral.partition import Partition
from segment.spectral.random_walk import normalized_cut, split_by_walk


@dataclass(frozen=True)
class Outcome:
    """Labels 1..k at full size, the partition behind them, and how to spread its vectors."""

    labels: np.ndarray
    partition: Partition
    spread: Callable[[np.ndarray], np.ndarray]
    normalized_cut: float | None = None


class CoarseToFine:
    """The colour and learned methods. `detail` multiplies the cells of the coarse solve."""

    def __init__(self, image: Level, options: Options, detail: int = 1) -> None:
        self._options, self._detail = options, detail
        levels = [image] if options.full_resolution else build_pyramid(image, detail)
        self._canvas = Canvas(levels, detail)
        self._finer: CoarseToFine | None = None
        self._features: Features | None = None
        if options.method == "learned":
            from segment.affinity.learned import learned_features

            self._features = learned_features(self._canvas, options.model)

    def with_marks(self, marks: np.ndarray, journal: Journal) -> Outcome:
        canvas = self._canvas
        with journal.stage("graph"):
            pooled = marks_by_level(marks, canvas.levels)
            if self._detail == 1 and (detail := detail_needed(canvas, pooled[-1])) > 1:
                return self._with_detail(detail).with_marks(marks, journal)
            sample = MarkedPixels.of(marks)
            seeds = place_seeds(canvas, pooled[-1], sample)
            strength = self._options.appearance
            partition = partition_marked(canvas, seeds, self._features, strength, journal)
        labels = self._refine(canvas.as_grid(partition.labels), pooled, sample, journal)
        return Outcome(labels, partition, self._spreader(partition, labels))

    def without_marks(self, count: int, journal: Journal) -> Outcome:
        canvas, level = self._canvas, self._canvas.level
        with journal.stage("graph"):
            partition, cut = partition_unmarked(canvas, count, self._features, journal)
        coarse = canvas.as_grid(partition.labels)
        nothing = MarkedPixels(np.zeros(0, np.intp), np.zeros(0, np.uint8))
        if partition.labels.max() <= MOST_CLASSES:
            labels = self._refine(coarse, None, nothing, journal)
        else:
            finest = canvas.levels[0]
            centres = (np.argwhere(coarse) + 0.5) * level.factors
            points = np.minimum(centres.astype(int), np.array(finest.shape) - 1)
            folding = Folding(points, partition.labels, finest.spacing)
            labels = folding.unfold(self._refine(folding.classes[coarse], None, nothing, journal))
        return Outcome(labels, partition, self._spreader(partition, labels), cut)

    def _with_detail(self, detail: int) -> "CoarseToFine":
        if self._finer is None or self._finer._detail != detail:
            self._finer = CoarseToFine(self._canvas.levels[0], self._options, detail)
        return self._finer

    def _refine(
        self,
        labels: np.ndarray,
        marks: list[np.ndarray] | None,
        sample: MarkedPixels,
        journal: Journal,
    ) -> np.ndarray:
        levels, channels = self._canvas.levels, self._canvas.channels
        for depth in reversed(range(len(levels) - 1)):
            coarser, finer = levels[depth + 1], levels[depth]
            with journal.stage("refine"):
                marked = finer.holding(sample.pixels, levels[0]), sample.labels
                strength = self._options.appearance
                palette = fit_palette(channels, labels, coarser, finer, marked, strength)
                painted = None if marks is None else marks[depth]
                labels = refine(labels, coarser, finer, painted, palette, journal)
        return labels

    def _spreader(
        self, partition: Partition, labels: np.ndarray
    ) -> Callable[[np.ndarray], np.ndarray]:
        grid, factors = self._canvas.as_grid, self._canvas.level.factors
        return lambda values: enlarge_field(grid(values), grid(partition.labels), factors, labels)


class Published:
    """FAST-GE-2.0 as its authors ran it."""

    def __init__(self, image: Level, options: Options) -> None:
        from segment.affinity.contours import contour_graph

        self._inside = image.mask
        self._graph = contour_graph(image.values, self._inside)

    def with_marks(self, marks: np.ndarray, journal: Journal) -> Outcome:
        with journal.stage("solve"):
            partition = FastGE(self._graph, marks[self._inside], journal.settings()).as_published()
        journal.record("full", partition.pairs)
        return Outcome(self._as_grid(partition.labels), partition, self._as_picture)

    def without_marks(self, count: int, journal: Journal) -> Outcome:
        with journal.stage("solve"):
            partition = split_by_walk(self._graph, count, journal.settings())
        journal.record("full", partition.pairs)
        labels, cut = (
            partition.labels.astype(np.uint8),
            normalized_cut(self._graph, partition.labels),
        )
        return Outcome(self._as_grid(labels), partition, self._as_picture, cut)

    def _as_grid(self, values: np.ndarray) -> np.ndarray:
        grid = np.zeros(self._inside.shape, values.dtype)
        grid[self._inside] = values
        return grid

    def _as_picture(self, values: np.ndarray) -> np.ndarray:
        return self._as_grid(values.astype(np.float32))
