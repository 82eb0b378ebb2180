"""Gives a small mark of the background its part, where longer strokes' colours have overruled it.

Such a part looks like the object: a twin that touches it, say. But it ends at a neck or an outline,
which a sweep cut of the mark's own eigenvector finds, as in Andersen, Chung and Lang (2006).
"""

import numpy as np
from scipy import ndimage

from segment.graph.coarse_graph import CoarseGraph, edge_weights
from segment.graph.grid import dilate, number_components
from segment.multiscale.rim import solve_open_cells
from segment.multiscale.terms import Terms
from segment.parameters.color import OVERRULED
from segment.solve_log import SolveLog

_MOST_MARKS = 30  # Each takes a solve.


def reclaimed_cells(terms: Terms, labels: np.ndarray, log: SolveLog) -> np.ndarray:
    """The objects' cells that the background's marks should have won: (n,)."""
    graph, background = terms.graph, terms.roles.background
    objects, claimed = labels != background, np.zeros(len(labels), bool)
    if not background:
        return claimed
    pieces = graph.from_grid(number_components(graph.as_grid(terms.marks == background)))
    hemmed = np.bincount(pieces, terms.near(objects[None])[0] - OVERRULED.hemmed)[1:] > 0
    # In a cluttered photo, whole limbs would go for a dot that was meant to trim them.
    if not (hemmed.any() and _stand_clear(graph, objects)):
        return claimed
    depths = _depths(graph, terms.contrast)
    for number in np.flatnonzero(hemmed)[:_MOST_MARKS] + 1:
        mark = pieces == number
        # A mark by an outline trims it. Only one in the midst of a part means all of that.
        depth = np.median(depths[mark])
        if depth >= OVERRULED.depth and np.count_nonzero(mark) <= OVERRULED.width * depth:
            claimed |= _part_round(terms, mark, objects & ~claimed, depth, log)
    return claimed


def _stand_clear(graph: CoarseGraph, objects: np.ndarray) -> bool:
    """Whether the background has about one colour, and much of the objects is far from that."""
    usual = np.median(graph.colors[:, ~objects], axis=1, keepdims=True)
    contrasts = np.linalg.norm(graph.colors - usual, axis=0)
    noise = np.median(contrasts[~objects])
    return bool(np.quantile(contrasts[objects], 0.75) > OVERRULED.clear * noise)


def _depths(graph: CoarseGraph, contrast: np.ndarray) -> np.ndarray:
    """Each cell's distance from an outline, in cells."""
    level, totals = graph.level, graph.edges.totals(contrast * graph.conductance)
    calm = graph.as_grid(graph.blur(totals) < OVERRULED.outline * 2 * level.conductance.sum())
    return graph.from_grid(ndimage.distance_transform_edt(calm, level.spacing / min(level.spacing)))


def _part_round(
    terms: Terms, mark: np.ndarray, objects: np.ndarray, depth: float, log: SolveLog
) -> np.ndarray:
    """Cells of the objects. There are none unless a short cut parts them from the rest."""
    graph, free, ndim = terms.graph, objects & (terms.marks == 0), len(terms.graph.level.shape)
    weights = edge_weights(terms.contrast, graph.conductance)
    leaks = np.outer([0, OVERRULED.leak / graph.cells_across**2], np.ones(len(mark)))
    walk = solve_open_cells(graph, mark + 2 * (objects & ~free), weights, leaks, log)
    most = int((OVERRULED.width * depth) ** ndim)
    order = np.argsort(-walk.memberships[0], kind="stable")[:most]
    left = np.count_nonzero(objects) - np.cumsum(objects[order])
    smaller = np.minimum(np.arange(len(order)), left) + 1
    # A cut grows with a part's width, or with the square of that in a volume.
    ratios = (1 + _cuts(graph, weights, order)) / smaller ** (1 - 1 / ndim)
    ratios[smaller < depth**ndim] = np.inf
    part = np.zeros_like(objects)
    part[order[: ratios.argmin() + 1]] = ratios.min() < OVERRULED.neck
    # The mixed cells on its outline go with it.
    wider = dilate(graph.as_grid(part))
    return graph.from_grid(wider & ~dilate(graph.as_grid(objects) & ~wider)) & free


def _cuts(graph: CoarseGraph, weights: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The weight of the edges between the first 1, 2, ... cells of `order` and all others."""
    edges, count = graph.edges, len(order)
    ranks = np.full(edges.size, count)
    ranks[order] = np.arange(count)
    ends = np.sort([ranks[edges.first], ranks[edges.second]], axis=0)
    opened, closed = (np.bincount(end, weights, count + 1)[:count] for end in ends)
    return np.cumsum(opened - closed)
