"""FAST-GE-2.0 on the cells that are still open. The settled cells round them are their marks."""

import numpy as np

from segment.graph.grid import Edges
from segment.spectral.fastge import FastGE
from segment.spectral.partition import Settings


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
