"""Finds the channels that have nothing to do with the marks, such as another stain's."""

import numpy as np

from segment.graph.coarse_graph import CoarseGraph
from segment.parameters.color import RELEVANCE

_EDGE_STRIDE = 7


def relevant_channels(
    graph: CoarseGraph, pixels: np.ndarray, labels: np.ndarray, background: int | None
) -> tuple[int, ...]:
    """All but those that vary under the marks, fail to separate them, and have edges of their own.

    The channels of a photo share their edges, so it keeps them all.

    Args:
        graph: The image.
        pixels, labels: The marks, as flat indices and 1..k.
        background: Each other label is compared with this one, or else with the largest.
    """
    every, counts = tuple(range(graph.level.values.shape[-1])), np.bincount(labels, minlength=1)
    reference, present = background or int(counts.argmax()), np.flatnonzero(counts)
    if len(present) < 2 or reference not in present:
        return every
    ends = [graph.cells[end[::_EDGE_STRIDE]] for end in (graph.edges.first, graph.edges.second)]
    cells, beside = (graph.level.at(end).T.astype(np.float64, order="C") for end in ends)
    steps = cells - beside
    steps /= np.linalg.norm(steps, axis=1, keepdims=True) + 1e-12
    related = np.abs(steps @ steps.T) > RELEVANCE.shared_edges
    if related.all() or not steps.size:
        return every

    values, total = graph.levels[0].at(pixels).T.astype(np.float64), cells.var(axis=1) + 1e-12
    means = np.array([np.bincount(labels, row) for row in values]) / np.maximum(counts, 1)
    squares = (values - means[:, labels]) ** 2
    within = squares[:, labels == reference].mean(axis=1) + squares.mean(axis=1)
    gaps = np.abs(means[:, present[present != reference]] - means[:, [reference]])
    gaps /= np.sqrt(within + 1e-3 * total)[:, None]  # Fisher's ratio, for each channel and label.
    separation = np.median(gaps, axis=1)
    kept = separation >= RELEVANCE.of_best * separation.max()
    kept |= related[kept].any(axis=0) | (within < RELEVANCE.varying * total)
    # The rest must be enough for nearly every label.
    if np.quantile(gaps[kept].max(axis=0), 0.1) < RELEVANCE.separated:
        return every
    return tuple(np.flatnonzero(kept).tolist())
