"""FAST-GE-2.0 on the cells that are still open. The settled cells round them are their marks."""

from dataclasses import replace

import numpy as np

from segment.graph.coarse_graph import CoarseGraph
from segment.graph.grid import Edges
from segment.solve_log import SolveLog
from segment.spectral.fastge import FastGE
from segment.spectral.partition import Partition, Settings

_FAINT = 1e-12  # Keeps cells that no path reaches part of the problem.


def solve_open_cells(
    graph: CoarseGraph, settled: np.ndarray, weights: np.ndarray, links: np.ndarray, log: SolveLog
) -> Partition:
    """`settled` is (n,), with 0 on the open cells, and `links` is (k, n)."""
    # The solve needs one cell, even where all are settled.
    cells = np.flatnonzero(settled == 0) if not settled.all() else np.zeros(1, np.intp)
    count, size = len(links), len(cells)
    vertices = settled.astype(np.intp) + (size - 1)
    vertices[cells] = np.arange(size)
    ends = vertices.take(graph.edges.first), vertices.take(graph.edges.second)
    first, second = np.minimum(*ends), np.maximum(*ends)
    inner, rim = second < size, (first < size) & (second >= size)
    pulls = (second[rim] == size + np.arange(count)[:, None]) * weights[rim]
    edges, links = Edges(first[inner], second[inner], size + count), links[:, cells] + _FAINT
    solved = solve_within_rim(edges, weights[inner], links, first[rim], pulls, log.settings())
    log.record(graph.stage, solved.pairs)
    partition = solved.by_membership(vertices)
    return replace(partition, labels=np.where(settled, settled, partition.labels).astype(np.uint8))


def solve_within_rim(
    inner: Edges,
    weights: np.ndarray,
    links: np.ndarray,
    rim_ends: np.ndarray,
    rim_weights: np.ndarray,
    settings: Settings,
) -> FastGE:
    """Each set's settled cells are drawn together into one vertex, and these k come last.

    Args:
        inner, weights: The edges between the m open cells, in a graph of m + k vertices.
        links: (k, m), soft must-links.
        rim_ends: The open end of each edge to a settled cell.
        rim_weights: (k, edges), each such edge's weight, in the row of that cell's set.
    """
    count, size = links.shape
    pulls = np.array([np.bincount(rim_ends, row, inner.size) for row in rim_weights], np.float64)
    pulls[:, :size] += links
    anchors = np.zeros(inner.size, np.uint8)
    anchors[size:] = np.arange(1, count + 1)
    return FastGE(inner.graph(weights), anchors, settings, pulls)
