"""Estimates a large graph's random-walk eigenpairs, closely enough to cluster by.

The vectors of a coarser graph are carried over and smoothed (Barnard and Simon 1994), by
Chebyshev-filtered subspace iteration (Zhou et al. 2006). That needs no preconditioner.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from segment.spectral.conditioning import Graph
from segment.spectral.eigensolver import Eigenpairs
from segment.spectral.multigrid import mean_span
from segment.spectral.partition import Settings
from segment.spectral.pencil import with_self_loops
from segment.spectral.random_walk import walk_pairs, walk_pencil
from segment.spectral.ritz import ritz_pairs

LARGE = 20_000
"""Graphs of more vertices are worth estimating."""

_COARSEST, _VERTICES_PER_VECTOR = 2500, 20
_DEGREE, _ROUNDS = 20, 12
_SMOOTH = 0.015  # A filter of that degree damps the eigenvalues above this.
_FIRST_LOWEST = 0.2  # From a random start, until a Ritz value says better.
# Below _SMOOTH, what is left of a residual is faint ripple. Above, it can hide a cluster.
_SMOOTH_TOLERANCE, _TOLERANCE = 0.1, 0.01
_STRONG = 0.5
_SCATTERED = 0.15  # A well-ordered graph whose edges span this much of it will not shrink.
# Merging vertices raises eigenvalues unevenly, by up to about this factor.
_DISTORTION = 4


def estimated_pairs(graph: Graph, count: int, settings: Settings) -> Eigenpairs:
    """The `count` smallest eigenpairs of L_D x = λ D x after the first. The λ err upwards."""
    degrees, settings = graph.degrees, replace(settings, tol=_TOLERANCE)
    if len(degrees) <= max(_COARSEST, _VERTICES_PER_VECTOR * count):
        return walk_pairs(graph.edges, count, settings, degrees)
    pencil = walk_pencil(graph.edges, degrees)
    block = _from_coarser(graph, count, settings)
    if block is None:
        block = np.random.default_rng(0).standard_normal((len(degrees), count + 1))
        masses, lowest = degrees, _FIRST_LOWEST
    else:  # Only ripples are left, and self-loops would slow their smoothing.
        masses, lowest = with_self_loops(pencil.sparse_part.diagonal()), _SMOOTH
    for rounds in range(1, _ROUNDS + 1):
        block = _filtered(pencil.sparse_part, masses, block, lowest)
        found = ritz_pairs(pencil, block, block.shape[1])
        block, lowest = found.vectors, np.clip(found.values[-1], _SMOOTH, 1)
        values, residuals = found.values[:count], found.residuals[:count]
        if residuals.max() <= (_SMOOTH_TOLERANCE if values[-1] < _SMOOTH else _TOLERANCE):
            return Eigenpairs(values, block[:, :count], residuals, rounds, 0.0)
    return walk_pairs(graph.edges, count, settings, degrees, block[:, :count])


def _from_coarser(graph: Graph, count: int, settings: Settings) -> np.ndarray | None:
    """A coarser graph's vectors, with those that may yet overtake the last wanted one.

    None if merging neighbours leaves most edges. In such a graph the walk mixes quickly anyway.
    """
    if mean_span(graph.edges) > _SCATTERED * len(graph.loops):
        return None
    places = _aggregates(graph.edges)
    coarser = graph.merged(places)
    too_few = len(coarser.loops) <= _VERTICES_PER_VECTOR * count
    if too_few or 2 * coarser.edges.nnz >= graph.edges.nnz:
        return None
    pairs = estimated_pairs(coarser.lifted(), count + 2, settings)
    rivals = pairs.values <= _DISTORTION * pairs.values[count - 1]
    return pairs.vectors[:, rivals].take(places, axis=0)


def _aggregates(edges: sparse.csr_array) -> np.ndarray:
    """Numbers groups of strongly tied neighbours."""
    from pyamg.aggregation import standard_aggregation
    from pyamg.strength import classical_strength_of_connection

    if edges.data.min(initial=1) < _STRONG * edges.data.max(initial=0):
        edges = classical_strength_of_connection(edges, _STRONG)
    members = standard_aggregation(edges)[0]
    alone = np.diff(members.indptr) == 0
    places = np.empty(len(alone), np.int32)
    places[~alone] = members.indices
    places[alone] = members.indices.max(initial=-1) + 1 + np.arange(alone.sum())
    return places


def _filtered(
    laplacian: sparse.csr_array, degrees: np.ndarray, block: np.ndarray, lowest: float
) -> np.ndarray:
    """Damp the eigenvectors whose λ is from `lowest` to 2, which is the largest there can be."""
    degree = min(_DEGREE, int(5 / np.sqrt(lowest)))  # Enough to damp several hundred times.
    centre, radius = 1 + lowest / 2, 1 - lowest / 2
    scaled = laplacian.data * (-2 / radius / degrees).repeat(np.diff(laplacian.indptr))
    scaled = scaled.astype(np.float32)  # Its rounding is a ripple far below the tolerances.
    step = sparse.csr_array((scaled, laplacian.indices, laplacian.indptr), laplacian.shape)
    step.setdiag(step.diagonal() + float(2 * centre / radius))

    def filtered(vector: np.ndarray) -> np.ndarray:
        previous, vector = vector, step @ vector / 2
        for _ in range(degree - 1):
            previous, vector = vector, step @ vector - previous
        return vector

    # One vector stays in the cache where a block does not.
    return np.stack([filtered(column.astype(np.float32)) for column in block.T], axis=1)
