"""The default method: a coarse solve on colour and texture, then narrow bands up to full size."""

from dataclasses import replace
from functools import partial

import numpy as np

from segment.evidence.lookalikes import lookalike_notes
from segment.evidence.relevance import relevant_channels
from segment.graph.coarse_graph import CoarseGraph
from segment.graph.grid import Index
from segment.graph.pyramid import Level, build_pyramid
from segment.graph.resizing import resize_nearest
from segment.multiscale.boxes import solve_in_boxes
from segment.multiscale.coarse import partition_marked, partition_unmarked
from segment.multiscale.descent import banded_labels, traced_labels
from segment.multiscale.grouping import MOST_GROUPS, Grouping, prepare_crowd, solve_in_groups
from segment.multiscale.revision import as_guide
from segment.multiscale.seeds import (
    MarkedPixels,
    Marking,
    detail_needed,
    marks_by_level,
    place_seeds,
)
from segment.multiscale.terms import Terms
from segment.multiscale.upsampling import upsample_field
from segment.options import Options
from segment.prompts import Prompts
from segment.solution import Solution
from segment.solve_log import SolveLog
from segment.spectral.partition import Partition


class ColorSolver:
    """`detail` multiplies the cells of the coarse solve."""

    def __init__(self, image: Level, options: Options, detail: int = 1) -> None:
        self._image, self._options = image, options
        levels = [image] if options.full_resolution else build_pyramid(image, detail)
        self._graph = CoarseGraph(levels, detail)
        self._variant: tuple[object, ColorSolver] | None = None
        self._crops: dict[object, Solution] = {}

    def with_prompts(self, prompts: Prompts, log: SolveLog) -> Solution:
        if prompts.boxes:
            return self._in_boxes(prompts, log)
        marked = MarkedPixels.of(prompts.marks)
        solver = self._suited_to(marked, prompts.background)
        if len(prompts.segments) <= MOST_GROUPS:
            return solver._solve(prompts, log, marked)
        prompts, touching = prepare_crowd(solver._graph, prompts, marked)
        return solve_in_groups(solver._solve, prompts, self._image.spacing, log, touching)

    def without_prompts(self, count: int, log: SolveLog) -> Solution:
        graph = self._graph
        with log.stage("graph"):
            partition, cut = partition_unmarked(graph, count, log)
        coarse = graph.as_grid(partition.labels)
        refined = partial(banded_labels, graph, appearance=self._options.appearance, log=log)
        with log.stage("refine"):
            if partition.labels.max() <= MOST_GROUPS:
                labels = refined(coarse)
            else:
                centres = (np.argwhere(coarse) + 0.5) * graph.level.factors
                points = np.minimum(centres.astype(int), np.array(self._image.shape) - 1)
                grouping = Grouping(points, partition.labels, self._image.spacing)
                labels = grouping.ungroup(refined(grouping.groups[coarse]))
        return Solution(labels, partition, self._upsampler(partition, labels), normalized_cut=cut)

    def _in_boxes(self, prompts: Prompts, log: SolveLog) -> Solution:
        """Boxes whose prompts are as in the last call are not solved again."""
        earlier, self._crops = self._crops, {}

        def solve_crop(window: Index, boxed: Prompts) -> Solution:
            key = str(window), boxed.boxes, boxed.marks.tobytes()
            if key not in earlier:
                crop = ColorSolver(self._image.crop(window), self._options)
                earlier[key] = crop._solve(boxed, log)
            return self._crops.setdefault(key, earlier[key])

        return solve_in_boxes(partial(self.with_prompts, log=log), solve_crop, self._image, prompts)

    def _suited_to(self, marked: MarkedPixels, background: int | None) -> "ColorSolver":
        """This solver, or one on fewer channels or more cells. The last of those is kept."""
        channels = relevant_channels(self._graph, marked.pixels, marked.labels, background)
        detail, values = detail_needed(self._graph, marked), self._image.values
        if len(channels) == values.shape[-1] and detail == 1:
            return self
        if self._variant is None or self._variant[0] != (channels, detail):
            image = replace(self._image, values=values.take(channels, axis=-1))
            self._variant = (channels, detail), ColorSolver(image, self._options, detail)
        return self._variant[1]

    def _solve(
        self, prompts: Prompts, log: SolveLog, marked: MarkedPixels | None = None
    ) -> Solution:
        graph, strength = self._graph, self._options.appearance
        with log.stage("graph"):
            pooled = marks_by_level(prompts.marks, graph.levels)
            marked = marked or MarkedPixels.of(prompts.marks)
            terms = Terms(graph, place_seeds(graph, pooled[-1], marked), prompts)
            partition, logits = partition_marked(terms, strength, log)
        coarse = graph.as_grid(partition.labels)
        marking = Marking(prompts, pooled, marked, terms.roles.background)
        with log.stage("refine"):
            labels = traced_labels(graph, coarse, marking, log) if strength else None
            if labels is None:
                guide = None if logits is None else as_guide(graph, logits)
                labels = banded_labels(graph, coarse, strength, log, marking, guide)
        alone = len(prompts.segments) == 2  # Several objects were picked out one by one.
        kept = resize_nearest(labels, coarse.shape)
        notes = lookalike_notes(graph.level, graph.channels, kept, prompts) if alone else ()
        upsample = self._upsampler(partition, labels)
        return Solution(labels, partition, upsample, marking.ground, notes=notes)

    def _upsampler(self, partition: Partition, labels: np.ndarray) -> partial[np.ndarray]:
        coarse, factors = self._graph.as_grid(partition.labels), self._graph.level.factors
        return partial(upsample_field, coarse, factors, labels)
