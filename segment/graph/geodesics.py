"""Distances along paths that avoid contrast, as in Bai and Sapiro (2007)."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from segment.graph.coarse_graph import CoarseGraph
from segment.parameters.color import COLOR

_BLOCKED = 3.0  # About the cost of crossing the whole picture three times.
_FURTHEST = 5.0


class Geodesics:
    """Paths also avoid the `blocked` cells, so that a ring of marks keeps the others out."""

    def __init__(self, graph: CoarseGraph, contrast: np.ndarray, blocked: np.ndarray) -> None:
        costs = contrast + COLOR.flat_cost / np.sqrt(graph.conductance)
        self._paths = graph.edges.graph(costs / graph.cells_across)
        self._paths.data += _BLOCKED * blocked.take(self._paths.indices)

    def from_cells(self, sources: np.ndarray) -> np.ndarray:
        """The distance to the nearest cell of a mask, (n,)."""
        return _shortest(self._paths, sources)

    def nearest(self, cells: np.ndarray) -> np.ndarray:
        """For each cell, the nearest of these. One that no path reaches gets the first."""
        found = dijkstra(self._paths, indices=cells, min_only=True, return_predecessors=True)[2]
        return np.where(found < 0, cells[0], found)

    def through(self, tolls: np.ndarray, sources: np.ndarray) -> np.ndarray:
        """The same, where a path's length is the sum of its cells' tolls."""
        paths = self._paths
        costs = tolls.astype(np.float64).take(paths.indices) + 1e-4
        tolled = sparse.csr_array((costs, paths.indices, paths.indptr), shape=paths.shape)
        return _shortest(tolled, sources)


def _shortest(paths: sparse.csr_array, sources: np.ndarray) -> np.ndarray:
    distances = dijkstra(paths, indices=np.flatnonzero(sources), min_only=True, limit=_FURTHEST)
    return np.minimum(distances, _FURTHEST).astype(np.float32)
