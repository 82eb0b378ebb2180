"""Follows the faint lines that strokes are drawn along: vessels, cracks and membranes.

Their colours do not tell them from the ground, but they are ridges of the brightness.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from segment.graph.coarse_graph import CoarseGraph
from segment.graph.filters import blur, blur_reach, curvature_reach, curvatures, extremes, middle
from segment.graph.grid import bounding_box, dilate, interpolate, upsample
from segment.graph.pyramid import Level
from segment.parameters.color import LINES, ROLES

_FINEST_BLUR = 1.5  # In pixels. A finer one mostly finds noise.


class _Ridges(NamedTuple):
    """The strength of the ridge at each cell of a level, and of the strongest one near it."""

    strengths: np.ndarray
    peaks: np.ndarray


def follow_lines(
    graph: CoarseGraph, coarse: np.ndarray, pooled: list[np.ndarray], background: int
) -> np.ndarray | None:
    """The labels at full size. None unless the objects' marks run along thin lines.

    `coarse` holds the coarse solve's labels, and `pooled` each level's marks.
    """
    if len(pooled) < 2 or not graph.suits_networks or _is_outlined(graph, coarse):
        return None
    strokes = [(marks > 0) & (marks != background) for marks in pooled]
    if not _run_along_ridges(graph, strokes) or (lines := _thin_lines(graph, strokes)) is None:
        return None
    from skimage.segmentation import watershed

    marks, inside = pooled[0], graph.levels[0].mask
    members = np.where(marks > 0, strokes[0], lines & inside)
    # On level ground, each pixel of a line goes to the stroke that is nearest along it.
    labels = watershed(members, marks * strokes[0], connectivity=2, mask=members)
    return np.where(labels > 0, labels, background).astype(np.uint8) * inside


def _is_outlined(graph: CoarseGraph, coarse: np.ndarray) -> bool:
    """Whether the solve found a solid thing, on which a stroke may follow a stripe or a glint."""
    cut = graph.edges.differences(graph.from_grid(coarse)) != 0
    return bool(graph.outlines[cut].sum() > LINES.outlined * cut.sum())


def _run_along_ridges(graph: CoarseGraph, strokes: list[np.ndarray]) -> bool:
    """Whether the strokes lie on stronger ridges than their flanks. Short ones may by chance."""
    cells, steps = strokes[-1], graph.level.steps
    if np.maximum(graph.extents(cells) - ROLES.dot, 0).sum() < LINES.length:
        return False
    window = bounding_box(cells, margin=3)
    finer = tuple(slice(s.start * n, s.stop * n) for s, n in zip(window, steps, strict=True))
    marked, near = strokes[-2][finer], dilate(cells[window])
    flanks = upsample(dilate(dilate(near)) & ~near, steps, marked.shape)
    if not flanks.any():
        return False
    scale = graph.level.spacing.min() / 2
    peaks = _ridges(graph, graph.levels[-2].crop(finer), marked, scale).peaks
    usual = max(np.median(peaks[flanks]), 0)
    return bool((np.quantile(peaks[marked], [0.25, 0.5]) > usual * np.array(LINES.leads)).all())


def _thin_lines(graph: CoarseGraph, strokes: list[np.ndarray]) -> np.ndarray | None:
    """A mask, from the scale at which the marked ridges are strongest. None if that is a cell's."""
    sizes = [level.spacing.min() for level in graph.levels]
    scale, best, found = sizes[-1], 0.0, None
    while scale >= min(sizes[-1] / 2, _FINEST_BLUR * sizes[0]):
        depth = sum(size <= scale for size in sizes[1:-1])
        level, marked = graph.levels[depth], strokes[depth]
        ridges = _ridges(graph, level, marked, scale)
        if (usual := np.median(ridges.peaks[marked])) <= best:
            break
        best, found = usual, (ridges.strengths, level.factors) if scale < sizes[-1] else None
        scale /= 2
    whole = tuple(slice(0, length) for length in strokes[0].shape)
    return None if found is None else interpolate(*found, whole) > LINES.cut * best


def _ridges(graph: CoarseGraph, level: Level, marked: np.ndarray, scale: float) -> _Ridges:
    """The dark ones or the bright ones, whichever are marked, after a blur of this deviation."""
    sizes, deviation = level.spacing / level.spacing.min(), scale / level.spacing.min()
    variance = deviation**2
    halo = [[blur_reach(size, 0, variance) + curvature_reach(size, variance)] * 2 for size in sizes]
    framed = np.pad(graph.channels.brightness(level.values), halo, "symmetric")
    smooth = blur(framed, sizes, 0, variance)
    trace, anisotropy = curvatures(smooth, sizes, variance, level.shape)
    # A line curves more sharply than its sides do, which a loose stroke covers too.
    if np.sum(trace[marked] ** 3) < 0:
        smooth, trace = -smooth, -trace
    # Less a share of the curvature along it, which a spot has.
    gap = np.float32(math.sqrt(2)) * anisotropy
    strengths = trace + gap - np.abs(trace - gap) / 2
    # The foot of a step curves as well, but it has no depth.
    depths = ndimage.black_tophat(smooth, 2 * math.ceil(3 * deviation) + 1)
    strengths = np.minimum(strengths, 3 * middle(depths, level.shape))
    strengths /= np.float32(math.sqrt(scale))  # Lindeberg's (1998) normalisation for ridges.
    slack = max(2, int(graph.level.spacing.min() / level.spacing.min() / 2))
    return _Ridges(strengths, extremes(np.pad(strengths, slack, "edge"), (slack, slack))[1])
