"""The default method: a coarse solve on colour and texture, then narrow bands up to full size."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import ndimage

from segment.evidence.color import fit_colors
from segment.graph.coarse_graph import CoarseGraph
from segment.graph.pyramid import Level, build_pyramid
from segment.multiscale.band import refine
from segment.multiscale.boxes import solve_in_boxes
from segment.multiscale.coarse import Model, partition_marked, partition_unmarked
from segment.multiscale.grouping import MOST_GROUPS, Grouping, solve_in_groups
from segment.multiscale.seeds import MarkedPixels, detail_needed, marks_by_level, place_seeds
from segment.multiscale.upsampling import upsample_field
from segment.options import Options
from segment.prompts import Prompts
from segment.solution import Solution
from segment.solve_log import SolveLog
from segment.spectral.partition import Partition


class ColorSolver:
    """`detail` multiplies the cells of the coarse solve."""

    def __init__(self, image: Level, options: Options, detail: int = 1) -> None:
        self._image, self._options, self._detail = image, options, detail
        levels = [image] if options.full_resolution else build_pyramid(image, detail)
        self._graph = CoarseGraph(levels, detail)
        self._model = self._build_model()
        self._finer: ColorSolver | None = None

    def with_prompts(self, prompts: Prompts, log: SolveLog) -> Solution:
        def solve(unboxed: Prompts) -> Solution:
            marked = _with_presumed_marks(unboxed, self._image)
            return solve_in_groups(self._solve, marked, self._image.spacing, log)

        def solve_crop(crop: Level, boxed: Prompts) -> Solution:
            return ColorSolver(crop, self._options)._solve(_with_presumed_marks(boxed, crop), log)

        if prompts.boxes:
            return solve_in_boxes(solve, solve_crop, self._image, prompts)
        return solve(prompts)

    def without_prompts(self, count: int, log: SolveLog) -> Solution:
        graph = self._graph
        with log.stage("graph"):
            partition, cut = partition_unmarked(graph, count, self._model, log)
        coarse = graph.as_grid(partition.labels)
        nothing = MarkedPixels(np.zeros(0, np.intp), np.zeros(0, np.uint8))
        if partition.labels.max() <= MOST_GROUPS:
            labels = self._refine(coarse, None, nothing, log)
        else:
            centres = (np.argwhere(coarse) + 0.5) * graph.level.factors
            points = np.minimum(centres.astype(int), np.array(self._image.shape) - 1)
            grouping = Grouping(points, partition.labels, self._image.spacing)
            labels = grouping.ungroup(self._refine(grouping.groups[coarse], None, nothing, log))
        return Solution(labels, partition, self._upsampler(partition, labels), normalized_cut=cut)

    def _build_model(self) -> Model:
        return Model()

    def _solve(self, prompts: Prompts, log: SolveLog) -> Solution:
        graph, strength = self._graph, self._options.appearance
        with log.stage("graph"):
            pooled = marks_by_level(prompts.marks, graph.levels)
            if self._detail == 1 and (detail := detail_needed(graph, pooled[-1])) > 1:
                if self._finer is None or self._finer._detail != detail:
                    self._finer = type(self)(self._image, self._options, detail)
                return self._finer._solve(prompts, log)
            sample = MarkedPixels.of(prompts.marks)
            seeds = place_seeds(graph, pooled[-1], sample)
            partition = partition_marked(graph, prompts, seeds, self._model, strength, log)
        labels = self._refine(graph.as_grid(partition.labels), pooled, sample, log)
        return Solution(labels, partition, self._upsampler(partition, labels), prompts.background)

    def _refine(
        self,
        labels: np.ndarray,
        marks: list[np.ndarray] | None,
        sample: MarkedPixels,
        log: SolveLog,
    ) -> np.ndarray:
        levels, channels = self._graph.levels, self._graph.channels
        for depth in reversed(range(len(levels) - 1)):
            coarser, finer = levels[depth + 1], levels[depth]
            with log.stage("refine"):
                marked = finer.holding(sample.pixels, levels[0]), sample.labels
                strength = self._options.appearance
                colors = fit_colors(channels, labels, coarser, finer, marked, strength)
                painted = None if marks is None else marks[depth]
                labels = refine(labels, coarser, finer, painted, colors, channels, log)
        return labels

    def _upsampler(self, partition: Partition, labels: np.ndarray) -> partial[np.ndarray]:
        coarse, factors = self._graph.as_grid(partition.labels), self._graph.level.factors
        return partial(upsample_field, coarse, factors, labels)


def _with_presumed_marks(prompts: Prompts, image: Level) -> Prompts:
    """An unmarked object gets the middle of its box, and an unmarked background the border."""
    missing = set(prompts.labels) - set(np.unique(prompts.marks[prompts.marks > 0]).tolist())
    if not missing:
        return prompts
    marks = prompts.marks.astype(np.min_scalar_type(len(prompts.labels)))
    for label in sorted(missing):
        free = image.mask & (marks == 0)
        if label == prompts.background:
            marks[free & ~ndimage.binary_erosion(image.mask)] = label
            continue
        for box in prompts.boxes:
            if (mask := getattr(box, "mask", None)) is not None and mask.any():
                free[tuple(map(slice, box.start, box.stop))] &= mask
        depth = ndimage.distance_transform_cdt(np.pad(free, 1))[(slice(1, -1),) * free.ndim]
        marks[depth > 0.7 * depth.max()] = label
    return replace(prompts, strokes=marks, points=())
