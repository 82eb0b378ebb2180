"""FAST-GE-2.0 as its authors ran it (Jiang, Xie and Bai 2017): on all pixels at once."""

from dataclasses import replace
from functools import partial

import numpy as np

from segment.errors import InputError
from segment.graph.contours import contour_graph
from segment.graph.pyramid import Level
from segment.multiscale.grouping import solve_in_groups
from segment.options import Options
from segment.prompts import Prompts
from segment.runtime import one_blas_thread
from segment.solution import Solution, scatter
from segment.solve_log import SolveLog
from segment.spectral.eigensolver import Eigenpairs
from segment.spectral.embedding import published_column
from segment.spectral.fastge import FastGE, second_vector
from segment.spectral.random_walk import normalized_cut, split_by_walk


class PaperSolver:
    def __init__(self, image: Level, options: Options) -> None:
        self._image = image
        self._graph = contour_graph(image.values, image.mask)
        self._as_grid = partial(scatter, np.flatnonzero(image.mask), image.shape)

    def with_prompts(self, prompts: Prompts, log: SolveLog) -> Solution:
        if np.count_nonzero(np.unique(prompts.marks[self._image.mask])) < len(prompts.segments):
            raise InputError(
                "The paper's method needs strokes or points on every segment, the background "
                "too. Add them, or use --method color."
            )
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
        if len(prompts.segments) == 2:
            image = replace(self._image, values=self._image.values.copy())  # The caller's array.
            panel = partial(shaded_column, image, marks, partition.pairs)
            partition = replace(partition, renormalize=panel)
        labels = self._as_grid(partition.labels)
        return Solution(labels, partition, self._as_grid, prompts.background)


def shaded_column(image: Level, marks: np.ndarray, first: Eigenpairs) -> np.ndarray:
    """Panel (d) for two segments, where the authors take one vector more than the labels need.

    The graph is built again, since it is a hundred times the image's size to keep in a result.
    """
    with one_blas_thread():
        second = second_vector(contour_graph(image.values, image.mask), marks, first.vectors)
    # The last column is scaled to unit length, so its eigenvalue plays no part.
    return published_column(first.values.repeat(2), np.hstack([first.vectors, second]))
