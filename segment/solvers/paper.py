"""FAST-GE-2.0 as its authors ran it (Jiang, Xie and Bai 2017): on all pixels at once."""

from functools import partial

import numpy as np

from segment.graph.contours import contour_graph
from segment.graph.pyramid import Level
from segment.multiscale.grouping import solve_in_groups
from segment.options import Options
from segment.prompts import Prompts
from segment.solution import Solution, scatter
from segment.solve_log import SolveLog
from segment.spectral.fastge import FastGE
from segment.spectral.random_walk import normalized_cut, split_by_walk


class PaperSolver:
    def __init__(self, image: Level, options: Options) -> None:
        self._image = image
        self._graph = contour_graph(image.values, image.mask)
        self._as_grid = partial(scatter, np.flatnonzero(image.mask), image.shape)

    def with_prompts(self, prompts: Prompts, log: SolveLog) -> Solution:
        return solve_in_groups(self._solve, prompts, self._image.spacing, log)

    def without_prompts(self, count: int, log: SolveLog) -> Solution:
        with log.stage("solve"):
            partition = split_by_walk(self._graph, count, log.settings())
        log.record("full", partition.pairs)
        labels = self._as_grid(partition.labels.astype(np.uint8))
        cut = normalized_cut(self._graph, partition.labels)
        return Solution(labels, partition, self._as_grid, normalized_cut=cut)

    def _solve(self, prompts: Prompts, log: SolveLog) -> Solution:
        marks = prompts.marks[self._image.mask]
        with log.stage("solve"):
            partition = FastGE(self._graph, marks, log.settings()).as_published()
        log.record("full", partition.pairs)
        labels = self._as_grid(partition.labels)
        return Solution(labels, partition, self._as_grid, prompts.background)
