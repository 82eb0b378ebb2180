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
        loops = weights.diagonal()
        return cls(weights - sparse.diags_array(loops) if loops.any() else weights, loops)

    @cached_property
    def degrees(self) -> np.ndarray:
        return degrees_of(self.edges) + self.loops

    def lifted(self) -> "Graph":
        """Scale a vertex's edges up together if even its strongest is below `FAINTEST`.

        A vertex with no edge gets a loop of 1.
        """
        edges, weights, lifts = self.edges, self.edges.data, 0
        if weights.min(initial=1) < FAINTEST:
            shortfalls = np.minimum(self._strongest() / FAINTEST, 1)
            edges = self._with(weights / np.minimum(*self._at_ends(shortfalls)))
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
        limits = np.maximum(*self._at_ends(faint * np.maximum(self._strongest(), self.loops)))
        groups = components(self._with(weights * (weights >= limits)))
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

    def _strongest(self) -> np.ndarray:
        edges = self.edges
        strongest = np.maximum.reduceat(np.append(edges.data, 0), edges.indptr[:-1])
        return strongest * (np.diff(edges.indptr) > 0)

    def _at_ends(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return values.repeat(np.diff(self.edges.indptr)), values[self.edges.indices]

    def _with(self, weights: np.ndarray) -> sparse.csr_array:
        edges = self.edges.copy()
        edges.data = weights
        edges.eliminate_zeros()
        return edges


def components(weights: sparse.csr_array) -> np.ndarray:
    """Numbers a symmetric graph's connected components. Asking for strong ones saves a copy."""
    return connected_components(weights, connection="strong")[1]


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
