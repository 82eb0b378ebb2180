"""The same solver on any graph."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from segment.errors import InputError
from segment.options import Options
from segment.result import Segmentation
from segment.runtime import one_blas_thread
from segment.solution import Solution, scatter
from segment.solve_log import SolveLog
from segment.spectral.clustering import (
    Clustering,
    cluster_marked,
    cluster_unmarked,
    large_components,
)
from segment.spectral.conditioning import Graph, components
from segment.spectral.embedding import order_of_appearance
from segment.spectral.multilevel import LARGE
from segment.spectral.partition import Partition
from segment.spectral.random_walk import normalized_cut
from segment.validation import as_marks, number_labels, require_marks_or_segments

_ASYMMETRY = 1e-6
_TOL, _LEEWAY = 1e-5, 100


def cluster_graph(
    weights: Any,
    marks: ArrayLike | None = None,
    *,
    segments: int | None = None,
    mu: float | None = None,
    tol: float | None = None,
) -> Segmentation:
    """Split a graph's vertices by FAST-GE-2.0, or without marks by the random walk.

    Args:
        weights: W, (n, n), symmetric and not negative; a scipy sparse matrix or an array.
        marks: (n,) integers, 0 where unmarked. Vertices with no path to a mark get label 0.
        segments: Instead of marks, how many clusters to find.
        mu: The pencil's shift μ. None follows the scale of the problem.
        tol: The relative residual at which the eigensolver stops. None means 1e-5, except that
            without marks the eigenpairs of over 20,000 vertices are only estimated.

    Returns:
        For k segments, `eigenvalues` holds the k − 1 smallest λ of L_G x = λ L_H x, or without
        marks those of L_D x = λ D x after the first.
    """
    require_marks_or_segments(marks, segments)
    log = SolveLog(Options(segments=segments, mu=mu, tol=_TOL if tol is None else tol))
    graph, unit = _as_graph(weights)
    size, names = graph.shape[0], None
    with one_blas_thread(), log.stage("solve"):
        # Numbered so that neighbours lie together in memory, large graphs solve much faster.
        order = reverse_cuthill_mckee(graph, symmetric_mode=True)
        graph = _part(graph, order)
        if marks is None:
            solved, least = large_components(graph, segments or 0)
        else:
            numbered, names = number_labels(as_marks(marks, (size,)))
            numbered, numbers = numbered[order], components(graph)
            solved = np.isin(numbers, numbers[numbered > 0])
        graph = graph if solved.all() else _part(graph, np.flatnonzero(solved))
        whole, settings = Graph.of(graph), replace(log.settings(), leeway=_LEEWAY)
        estimate = marks is None and tol is None and graph.shape[0] > LARGE
        if marks is None:
            found = cluster_unmarked(whole, segments or 0, least, estimate, settings, log.record)
        else:
            found = cluster_marked(whole, unit, numbered[solved], size, settings, log.record)

    spread = partial(gather_and_scatter, found.places, order[solved], size)
    partition, cut = found.partition, None
    if marks is None:
        cut = normalized_cut(graph, partition.labels[found.places])
        partition = _in_order_of_appearance(partition, spread(partition.labels))
    notes = _notes(size, found, marked=marks is not None)
    if (residual := partition.pairs.residuals.max()) > settings.tol and not estimate:
        notes += (f"The eigensolver stopped at a residual of {residual:.1e}, above its tolerance.",)
    solution = Solution(spread(partition.labels), partition, spread, None, cut, notes=notes)
    return log.result(solution, names)


def gather_and_scatter(
    places: np.ndarray, vertices: np.ndarray, size: int, values: np.ndarray
) -> np.ndarray:
    """From the graph that was solved to the caller's, with 0 for the vertices left out."""
    return scatter(vertices, (size,), values.take(places))


def _in_order_of_appearance(partition: Partition, labels: np.ndarray) -> Partition:
    order = order_of_appearance(labels[labels > 0])
    names = scatter(order, (order.max() + 1,), np.arange(1, len(order) + 1))
    memberships = partition.memberships[order - 1]
    return replace(partition, labels=names[partition.labels], memberships=memberships)


def _notes(size: int, found: Clustering, *, marked: bool) -> tuple[str, ...]:
    left_out = "have no path to a mark" if marked else "lie in components too small for a segment"
    merged = len(found.places) - len(found.partition.labels)
    counts = {
        f"{left_out}, and got label 0": size - len(found.places),
        "are nearly cut off, and were merged into those that they are most tied to": merged,
        "have only edges too faint to compute with, which were scaled up": found.lifts,
    }
    return tuple(f"{count:,} vertices {what}." for what, count in counts.items() if count)


def _part(graph: sparse.csr_array, vertices: np.ndarray) -> sparse.csr_array:
    """Whole components, in the given order. It is quicker than indexing the columns."""
    rows = graph[vertices]
    places = scatter(vertices, graph.shape[:1], np.arange(len(vertices), dtype=rows.indices.dtype))
    return sparse.csr_array(
        (rows.data, places.take(rows.indices), rows.indptr), shape=(len(vertices),) * 2
    )


def _as_graph(weights: Any) -> tuple[sparse.csr_array, float]:
    """The weights as multiples of the largest, and that weight."""
    if len(shape := np.shape(weights)) != 2 or shape[0] != shape[1] or not shape[0]:
        raise InputError(f"The weights must be a square matrix, not one of shape {shape}.")
    graph = sparse.csr_array(weights, dtype=np.float64, copy=True)
    graph.indices, graph.indptr = sparse.safely_cast_index_arrays(graph, np.int32)
    graph.sum_duplicates()
    unit = float(graph.data.max(initial=0)) or 1.0
    if not (np.isfinite(unit) and graph.data.min(initial=0) >= 0):
        raise InputError("The weights must be finite and not negative.")
    graph.data /= unit
    graph.eliminate_zeros()
    mirrored = graph.T.tocsr()
    if (asymmetry := np.abs((graph - mirrored).data).max(initial=0)) > _ASYMMETRY:
        raise InputError("The weights must be symmetric. Use (W + W.T) / 2.")
    return graph.maximum(mirrored) if asymmetry else graph, unit
