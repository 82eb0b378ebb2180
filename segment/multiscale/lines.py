"""Follows the faint lines that strokes are drawn along: vessels, cracks and membranes.

Their colours do not tell them from the ground, but they are ridges of the brightness.
"""

from collections.abc import Callable

import numpy as np

from segment.graph.coarse_graph import CoarseGraph
from segment.graph.grid import bounding_box, dilate, interpolate, of_objects, upsample
from segment.graph.ridges import Ridges, alignment, find_ridges
from segment.parameters.color import LINES, ROLES

_FINEST_BLUR = 1.5  # In pixels. A finer one mostly finds noise.


def follow_lines(
    graph: CoarseGraph, coarse: np.ndarray, pooled: list[np.ndarray], background: int
) -> np.ndarray | None:
    """The labels at full size. None unless the objects' marks run along thin lines.

    `coarse` holds the coarse solve's labels, and `pooled` each level's marks. The quick tests come
    first.
    """
    if len(pooled) < 2 or not graph.suits_networks:
        return None

    def strokes(depth: int) -> np.ndarray:
        return of_objects(pooled[depth], background)

    length = np.maximum(graph.extents(strokes(-1)) - ROLES.dot, 0).sum()
    # A short stroke may follow a line by chance, so more is asked of it.
    if not length or (length < LINES.length and _is_outlined(graph, coarse)):
        return None
    needed = np.interp(length, (0, LINES.length), LINES.closeness)
    if (aligned := alignment(graph, graph.levels[-2], strokes(-2))) < needed:
        return None
    if not _lie_on_ridges(graph, strokes(-1), strokes(-2)):
        return None
    ridges = _thin_ridges(graph, strokes)
    if ridges is None or aligned * np.mean(ridges.marked > LINES.cut * ridges.usual) < needed:
        return None
    return _joined(ridges, pooled[0], background, graph.levels[0].mask)


def _is_outlined(graph: CoarseGraph, coarse: np.ndarray) -> bool:
    """Whether the solve found a solid thing, on which a stroke may follow a stripe or a glint."""
    cut = graph.edges.differences(graph.from_grid(coarse)) != 0
    return bool(graph.outlines[cut].sum() > LINES.outlined * cut.sum())


def _lie_on_ridges(graph: CoarseGraph, cells: np.ndarray, finer_cells: np.ndarray) -> bool:
    """Whether the strokes, on the two coarsest levels, have stronger ridges than their flanks."""
    window, steps = bounding_box(cells, margin=3), graph.level.steps
    finer = tuple(slice(s.start * n, s.stop * n) for s, n in zip(window, steps, strict=True))
    marked, near = finer_cells[finer], dilate(cells[window])
    flanks = upsample(dilate(dilate(near)) & ~near, steps, marked.shape)
    if not flanks.any():
        return False
    ridges = find_ridges(graph, graph.levels[-2].crop(finer), marked, graph.level.spacing.min() / 2)
    beside = max(np.median(ridges.peaks[flanks]), 0)
    return bool((np.quantile(ridges.marked, [0.25, 0.5]) > beside * np.array(LINES.leads)).all())


def _thin_ridges(graph: CoarseGraph, strokes: Callable[[int], np.ndarray]) -> Ridges | None:
    """At the scale where the marked ones are strongest. None if that is a whole cell's."""
    sizes = [level.spacing.min() for level in graph.levels]

    def at(scale: float) -> Ridges:
        depth = sum(size <= scale for size in sizes[1:-1])
        return find_ridges(graph, graph.levels[depth], strokes(depth), scale)

    scale = sizes[-1] / 2
    if (best := at(scale)).usual <= max(at(sizes[-1]).usual, 0):
        return None
    while (scale := scale / 2) >= _FINEST_BLUR * sizes[0]:
        if (finer := at(scale)).usual <= best.usual:
            break
        best = finer
    return best


def _joined(ridges: Ridges, marks: np.ndarray, background: int, inside: np.ndarray) -> np.ndarray:
    """The objects' strokes, and the lines that are joined to them."""
    from skimage.segmentation import watershed

    whole = tuple(slice(0, length) for length in marks.shape)
    lines = interpolate(ridges.strengths, ridges.factors, whole) > LINES.cut * ridges.usual
    seeds = marks * (marks != background)
    members = np.where(marks > 0, seeds > 0, lines & inside)
    # On level ground, each pixel of a line goes to the stroke that is nearest along it.
    labels = watershed(members, seeds, connectivity=2, mask=members)
    return np.where(labels > 0, labels, background).astype(np.uint8) * inside
