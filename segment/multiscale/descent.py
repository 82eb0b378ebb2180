"""Takes the coarse labels to full size: band by band, or at once where marks can be traced."""

from dataclasses import replace

import numpy as np

from segment.evidence.color import fit_colors
from segment.evidence.logit_field import LogitField
from segment.graph.coarse_graph import CoarseGraph
from segment.multiscale.band import refine
from segment.multiscale.islands import remove_islands, with_holes
from segment.multiscale.lines import follow_lines
from segment.multiscale.plain import cut_from_plain_ground
from segment.multiscale.seeds import MarkedPixels, Marking
from segment.multiscale.tracing import trace
from segment.solve_log import SolveLog


def traced_labels(
    graph: CoarseGraph, coarse: np.ndarray, marking: Marking, log: SolveLog
) -> np.ndarray | None:
    """Of objects on a plain ground, or too thin for the coarse cells. None for all others."""
    prompts, background, image = marking.prompts, marking.background, graph.levels[0]
    if (labels := cut_from_plain_ground(graph, coarse, marking)) is not None:
        return labels
    if (traced := trace(graph, prompts, marking.sample, background)) is None:
        if prompts.boxes or not marking.ground:
            return None
        return follow_lines(graph, coarse, marking.pooled, marking.ground)
    # Little is left open, so one band at full size does.
    blocks = replace(graph.level, steps=graph.level.factors)
    labels = refine(coarse, blocks, image, *traced, graph.channels, log, follow=False)
    remove_islands(labels, prompts.marks, background, image, traced.colors, bool(prompts.boxes))
    return labels


def banded_labels(
    graph: CoarseGraph,
    labels: np.ndarray,
    appearance: float,
    log: SolveLog,
    marking: Marking | None = None,
    guide: LogitField | None = None,
) -> np.ndarray:
    """`guide` is evidence in the first band. It is too coarse for the further ones."""
    levels, channels = graph.levels, graph.channels
    sample = marking.sample if marking else MarkedPixels.of(np.zeros(0, np.uint8))
    # A small image has one level, which has no band but may have islands.
    for depth in reversed(range(max(len(levels) - 1, 1))):
        coarser, finer = levels[min(depth + 1, len(levels) - 1)], levels[depth]
        cells = finer.holding(sample.pixels, levels[0]), sample.labels
        colors = fit_colors(channels, labels, coarser, finer, cells, appearance)
        if finer is coarser:
            labels = labels.copy()
        else:
            marks = marking.pooled[depth] if marking else None
            if marking and marking.background and coarser is graph.level:
                labels = with_holes(labels, marking.pooled[-1], marking.background, coarser, colors)
            labels = refine(labels, coarser, finer, marks, colors, channels, log, guide=guide)
            guide = None
        if marking:
            boxed = bool(marking.prompts.boxes)
            remove_islands(labels, marking.pooled[depth], marking.background, finer, colors, boxed)
    return labels
