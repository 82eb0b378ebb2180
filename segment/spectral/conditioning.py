"""Brings any graph within reach of double precision, and leaves an ordinary one as it is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from segment.spectral.pencil import degrees_of

FAINTEST = 1e-9
"""Beside a weight this much larger, a weight is lost in the eigensolver's rounding."""


@dataclass(frozen=True)
class Graph:
    """Edges and self-loops, kept apart because a loop would round a Laplacian's diagonal away."""

    edges: sparse.csr_array
    loops: np.ndarray
    lifts: int = 0
    """How many vertices `lifted` has scaled up."""

    @classmethod
    def of(cls, weights: sparse.csr_array) -> "Graph":
        if (loops := weights.diagonal()).any():
            rows = np.arange(len(loops), dtype=np.int32).repeat(np.diff(weights.indptr))
            weights = _with(weights, weights.data * (weights.indices != rows))
        return cls(weights, loops)

    @cached_property
    def degrees(self) -> np.ndarray:
        return degrees_of(self.edges) + self.loops

    def lifted(self) -> "Graph":
        """Scale a vertex's edges up together if even its strongest is below `FAINTEST`.

        A vertex with no edge gets a loop of 1.
        """
        edges, weights, lifts = self.edges, self.edges.data, 0
        if weights.min(initial=1) < FAINTEST:
            shortfalls = np.minimum(row_maxima(edges, weights) / FAINTEST, 1)
            edges = _with(edges, weights / np.minimum(*self._at_ends(shortfalls)))
            lifts = int(np.count_nonzero((shortfalls > 0) & (shortfalls < 1)))
        return Graph(edges, np.where(np.diff(edges.indptr), self.loops, 1.0), lifts)

    def hosts(self, faint: float, masses: np.ndarray, least: float) -> np.ndarray:
        """For each vertex of a crumb, the vertex that it is most strongly tied to; else itself.

        A crumb is a group with less than `least` of the `masses` that hangs on faint edges: those
        below `faint` times the strongest weight at either end.
        """
        weights, hosts = self.edges.data, np.arange(len(masses))
        if weights.min(initial=1) >= faint * max(weights.max(initial=0), self.loops.max()):
            return hosts
        strongest = np.maximum(row_maxima(self.edges, weights), self.loops)
        limits = np.maximum(*self._at_ends(faint * strongest))
        firm = _with(self.edges, weights * (weights >= limits))
        groups = connected_components(firm, connection="strong")[1]  # Weak ones cost a transpose.
        crumbs = np.bincount(groups, masses)[groups] < least
        if crumbs.any():
            trees = _watershed(self.edges, crumbs)
            roots = np.full(len(hosts), -1)
            roots[trees[~crumbs]] = hosts[~crumbs]
            hosts = np.where(roots[trees] < 0, hosts, roots[trees])
        return hosts

    def merged(self, places: np.ndarray) -> "Graph":
        """With all the vertices that share a place as one."""
        if np.array_equal(places, np.arange(len(places))):
            return self
        steps = np.arange(len(places) + 1, dtype=np.int32)
        members = sparse.csr_array((np.ones(len(places)), places.astype(np.int32), steps))
        merged = Graph.of(members.T.tocsr() @ (self.edges @ members))
        return Graph(merged.edges, merged.loops + np.bincount(places, self.loops))

    def _at_ends(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return values.repeat(np.diff(self.edges.indptr)), values[self.edges.indices]


def _with(edges: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """The same edges with other weights, less those of 0."""
    edges = sparse.csr_array((weights, edges.indices.copy(), edges.indptr.copy()), edges.shape)
    edges.eliminate_zeros()
    return edges


def row_maxima(matrix: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """Of a value for each stored entry, and 0 for an empty row."""
    filled = np.diff(matrix.indptr) > 0
    maxima = np.zeros(len(filled), values.dtype)
    maxima[filled] = np.maximum.reduceat(values, matrix.indptr[:-1][filled])
    return maxima


def _watershed(weights: sparse.csr_array, loose: np.ndarray) -> np.ndarray:
    """Numbers the trees of the maximum spanning forest that has a root at each other vertex.

    This is the watershed cut of Cousty et al. (2009).
    """
    size, members = len(loose), np.flatnonzero(loose)
    edges = weights[members].tocoo()
    roots = np.unique(edges.col[~loose[edges.col]])
    # One more vertex ties the roots together, at less than any edge costs.
    costs = np.append(2 + np.log(edges.data.max(initial=1)) - np.log(edges.data), [1] * len(roots))
    ends = np.append(members[edges.row], roots), np.append(edges.col, [size] * len(roots))
    ties = sparse.csr_array((costs, np.array(ends, np.int32)), shape=(size + 1, size + 1))
    return connected_components(minimum_spanning_tree(ties)[:size, :size], directed=False)[1]
