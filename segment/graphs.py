"""The same solver on any graph."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from segment.errors import InputError
from segment.options import Options
from segment.result import Segmentation
from segment.runtime import one_blas_thread
from segment.solution import Solution, scatter
from segment.solve_log import SolveLog
from segment.spectral.embedding import in_order_of_appearance
from segment.spectral.fastge import FastGE
from segment.spectral.partition import Partition
from segment.spectral.random_walk import normalized_cut, split_by_walk
from segment.validation import as_marks, number_labels, require_marks_or_segments

_ASYMMETRY = 1e-6


def cluster_graph(
    weights: Any,
    marks: ArrayLike | None = None,
    *,
    segments: int | None = None,
    mu: float | None = None,
    tol: float = 1e-5,
) -> Segmentation:
    """Split a graph's vertices by FAST-GE-2.0, or without marks by the random walk.

    Args:
        weights: W, (n, n), symmetric and not negative; a scipy sparse matrix or an array.
        marks: (n,) integers, 0 where unmarked. Vertices with no path to a mark get label 0.
        segments: Instead of marks, how many clusters to find.
        mu: The pencil's shift μ. None follows the scale of the problem.
        tol: The relative residual at which the eigensolver stops.

    Returns:
        For k segments, `eigenvalues` holds the k − 1 smallest λ of L_G x = λ L_H x, or without
        marks those of L_D x = λ D x after the first.
    """
    require_marks_or_segments(marks, segments)
    log = SolveLog(Options(segments=segments, mu=mu, tol=tol))
    graph = _as_graph(weights)
    size = graph.shape[0]
    with one_blas_thread(), log.stage("solve"):
        # Numbered so that neighbours lie together in memory, large graphs solve much faster.
        reached = reverse_cuthill_mckee(graph, symmetric_mode=True)
        if marks is not None:
            numbered, names = number_labels(as_marks(marks, (size,)))
            components = connected_components(graph, directed=False)[1]
            reached = reached[np.isin(components[reached], components[numbered > 0])]
        part = graph[reached][:, reached]
        if marks is None:
            partition = split_by_walk(part, segments or 0, log.settings())
        else:
            solved = FastGE(part, numbered[reached], log.settings(), order=size)
            partition = _better_cut(part, solved)
    log.record("full", partition.pairs)

    spread, lost = partial(scatter, reached, (size,)), size - len(reached)
    labels = spread(partition.labels)
    if marks is None:
        order = np.argsort(np.unique(labels, return_index=True)[1])
        soft = partial(np.take, np.array(list(map(spread, partition.memberships))), order, 0)
        labels, cut = in_order_of_appearance(labels) + 1, normalized_cut(graph, labels)
        return log.result(Solution(labels, partition, spread, normalized_cut=cut, soft=soft))
    notes = (f"{lost:,} vertices have no path to a mark, and got label 0.",) if lost else ()
    return log.result(Solution(labels, partition, spread, notes=notes), names)


def _better_cut(graph: sparse.csr_array, solved: FastGE) -> Partition:
    """The indicator spikes at isolated marks, which suits the paper's rule; large sets do not."""
    candidates = solved.by_membership(), solved.as_published()
    return min(candidates, key=lambda partition: normalized_cut(graph, partition.labels))


def _as_graph(weights: Any) -> sparse.csr_array:
    if len(shape := np.shape(weights)) != 2 or shape[0] != shape[1] or not shape[0]:
        raise InputError(f"The weights must be a square matrix, not one of shape {shape}.")
    graph = sparse.csr_array(weights, dtype=np.float64)
    if not (np.isfinite(graph.data) & (graph.data >= 0)).all():
        raise InputError("The weights must be finite and not negative.")
    if abs(graph - graph.T).max() > _ASYMMETRY * graph.max():
        raise InputError("The weights must be symmetric. Use (W + W.T) / 2.")
    return sparse.csr_array((graph + graph.T) / 2)
