"""Smoothing that stops at edges: the fast global smoother of Min et al. (2014)."""

import numpy as np
from scipy.linalg.lapack import spttrf, spttrs

from segment.graph.coarse_graph import CoarseGraph

_PASSES = (1.0, 0.25)  # The weaker second pass removes the streaks of the first.


class EdgeSmoother:
    """Solves (I + L) y = x along each line of cells in turn, where L is tridiagonal.

    Args:
        graph: The cells.
        weights: On its edges. Values spread over about their square root, in cells.
    """

    def __init__(self, graph: CoarseGraph, weights: np.ndarray) -> None:
        self._graph = graph
        lines = []
        for axis in np.flatnonzero(np.array(graph.level.shape) > 1):
            to_next = np.zeros(graph.edges.size, np.float32)
            along = graph.axes == axis
            to_next[graph.edges.first[along]] = weights[along]
            lines.append((axis, graph.as_grid(to_next).swapaxes(axis, -1).ravel()))
        self._factors = [
            (axis, spttrf(1 + share * (line + np.roll(line, 1)), -share * line[:-1])[:2])
            for share in _PASSES
            for axis, line in lines
        ]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Smooth each row of (r, n)."""
        grids = self._graph.as_grid(rows.astype(np.float32))
        for axis, factors in self._factors:
            turned = grids.swapaxes(axis + 1, -1)
            solved = spttrs(*factors, turned.reshape(len(rows), -1).T, overwrite_b=True)[0]
            grids = solved.T.reshape(turned.shape).swapaxes(axis + 1, -1)
        return self._graph.from_grid(grids)
