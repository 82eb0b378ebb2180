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
from segment.spectral.conditioning import Graph, row_maxima
from segment.spectral.embedding import order_of_appearance
from segment.spectral.multilevel import LARGE
from segment.spectral.partition import Partition
from segment.spectral.random_walk import normalized_cut
from segment.validation import as_marks, number_labels, require_marks_or_segments

_ASYMMETRY = 1e-6
_LEEWAY = 100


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
    graph, unit = _as_graph(weights)
    size = graph.shape[0]
    numbered, names = (None, None) if marks is None else number_labels(as_marks(marks, (size,)))
    with one_blas_thread(), log.stage("solve"):
        # Numbered so that neighbours lie together in memory, large graphs solve much faster.
        order = reverse_cuthill_mckee(graph, symmetric_mode=True)
        graph = _part(graph, order)
        if numbered is None:
            solution = _without_marks(graph, order, segments or 0, log)
        else:
            solution = _with_marks(graph, unit, order, numbered[order], log)
    return log.result(solution, names)


def _with_marks(
    graph: sparse.csr_array, unit: float, order: np.ndarray, marks: np.ndarray, log: SolveLog
) -> Solution:
    numbers = _components(graph)
    kept = np.flatnonzero(np.isin(numbers, numbers[marks > 0]))
    part, settings = Graph.of(_part(graph, kept)), replace(log.settings(), leeway=_LEEWAY)
    found = cluster_marked(part, unit, marks[kept], len(order), settings, log.record)
    spread = partial(gather_and_scatter, found.places, order[kept], len(order))
    notes = _notes(found, len(order), "have no path to a mark", settings.tol)
    return Solution(spread(found.partition.labels), found.partition, spread, notes=notes)


def _without_marks(
    graph: sparse.csr_array, order: np.ndarray, count: int, log: SolveLog
) -> Solution:
    kept, least = large_components(_components(graph), count)
    graph, settings = _part(graph, kept), replace(log.settings(), leeway=_LEEWAY)
    estimate = len(kept) > LARGE
    found = cluster_unmarked(Graph.of(graph), count, least, estimate, settings, log.record)
    spread = partial(gather_and_scatter, found.places, order[kept], len(order))
    partition = _in_order_of_appearance(found.partition, spread(found.partition.labels))
    cut = normalized_cut(graph, partition.labels[found.places])
    tol = np.inf if estimate else settings.tol
    notes = _notes(found, len(order), "lie in components too small for a segment", tol)
    return Solution(
        spread(partition.labels),
        partition,
        spread,
        normalized_cut=cut,
        notes=notes,
        converge=found.converge,
    )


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


def _notes(found: Clustering, size: int, left_out: str, tol: float) -> tuple[str, ...]:
    merged = len(found.places) - len(found.partition.labels)
    counts = {
        f"{left_out}, and got label 0": size - len(found.places),
        "are nearly cut off, and were merged into those that they are most tied to": merged,
        "have only edges too faint to compute with, which were scaled up": found.lifts,
    }
    notes = [f"{count:,} vertices {what}." for what, count in counts.items() if count]
    if (residual := found.partition.pairs.residuals.max()) > tol:
        notes.append(f"The eigensolver stopped at a residual of {residual:.1e}, above {tol:g}.")
    return tuple(notes)


def _components(graph: sparse.csr_array) -> np.ndarray:
    """In Cuthill and McKee's order each is a run, which ends where no edge leads further."""
    vertices = np.arange(graph.shape[0])
    ends = np.maximum.accumulate(row_maxima(graph, graph.indices)) <= vertices
    return ends.cumsum() - ends


def _part(graph: sparse.csr_array, vertices: np.ndarray) -> sparse.csr_array:
    """Whole components, in the given order. It is quicker than indexing the columns."""
    if np.array_equal(vertices, np.arange(graph.shape[0])):
        return graph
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
