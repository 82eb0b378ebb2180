"""From a network's coarse logits to labels that lie on the picture's edges, level by level."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import ndimage
from scipy.special import softmax

from segment.evidence.color import fit_colors
from segment.evidence.logit_field import LogitField, WithColors
from segment.graph.coarse_graph import CoarseGraph, edge_weights
from segment.graph.grid import Edges, Shape, boundaries, upsample
from segment.graph.pyramid import Level
from segment.multiscale.band import solve_band
from segment.multiscale.grouping import MOST_GROUPS, Grouping
from segment.multiscale.islands import remove_islands
from segment.multiscale.seeds import DISPUTED, marks_by_level
from segment.multiscale.specks import absorb_specks
from segment.multiscale.upsampling import upsample_field
from segment.parameters.learned import LOGIT_BAND, LOGIT_ISLANDS, LOGITS
from segment.solution import Solution
from segment.solve_log import SolveLog
from segment.spectral.fastge import FastGE
from segment.spectral.partition import Partition


def solve_from_logits(
    field: LogitField, marks: np.ndarray, graph: CoarseGraph, strength: float, log: SolveLog
) -> Solution:
    """Each cell gets a soft must-link to each segment, by its probability times `strength`."""
    if len(field.logits) > MOST_GROUPS:
        grouping, merged = _in_groups(field, marks, graph.levels[0])
        grouped = solve_from_logits(merged, grouping.groups[marks], graph, strength, log)
        soft = partial(grouping.probabilities, grouped)
        return replace(grouped, labels=grouping.ungroup(grouped.labels), soft=soft)
    partition = _partition(field, graph, strength, log)
    labels = _refine(field, marks, graph, strength, log)
    coarse = graph.as_grid(partition.labels[: len(graph.cells)])
    spread = partial(upsample_cells, coarse, graph.level.factors, labels)
    return Solution(labels, partition, spread, soft=field.probabilities)


def _refine(
    field: LogitField, marks: np.ndarray, graph: CoarseGraph, strength: float, log: SolveLog
) -> np.ndarray:
    """Labels at full size. They start below the coarsest level, which would blur the logits."""
    levels = graph.levels[:-1] or graph.levels
    pooled = marks_by_level(marks.astype(np.uint8, copy=False), levels)
    with log.stage("refine"):
        scores = field.over(levels[-1].shape, levels[-1].factors)
        labels = (scores.argmax(axis=0) + 1).astype(np.uint8)
        unsure = np.count_nonzero(scores > scores.max(axis=0) - LOGITS.margin, axis=0) > 1
        outline = boundaries(labels)
        unsure = outline | (unsure & ndimage.maximum_filter(outline, 2 * LOGITS.reach + 1))
        _decide(labels, unsure, pooled[-1], field, levels[-1], graph, strength, log)
        for depth in reversed(range(len(levels) - 1)):
            level, steps = levels[depth], levels[depth + 1].steps
            unsure = upsample(boundaries(labels), steps, level.shape)
            labels = upsample(labels, steps, level.shape)
            _decide(labels, unsure, pooled[depth], field, level, graph, strength, log)
    return labels


def upsample_cells(
    coarse: np.ndarray, factors: Shape, labels: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """`upsample_field` without the vertices that follow the cells."""
    return upsample_field(coarse, factors, labels, values[: np.count_nonzero(coarse)])


def _decide(
    labels: np.ndarray,
    unsure: np.ndarray,
    marks: np.ndarray,
    field: LogitField,
    level: Level,
    graph: CoarseGraph,
    strength: float,
    log: SolveLog,
) -> None:
    """Give marked cells their marks, and each unsure one its label or the likeliest other."""
    marked = np.flatnonzero(marks != 0)
    marked = marked[marks.take(marked) != DISPUTED]
    labels.ravel()[marked], unsure.ravel()[marked] = marks.take(marked), False
    if level.inside is not None:
        labels *= level.inside
        unsure &= level.inside
    if not len(band := np.flatnonzero(unsure)):
        return
    own, scores = labels.take(band), field.predict(level, band)
    scores[own - 1, np.arange(len(band))] = -np.inf
    choices = np.sort([own, (scores.argmax(axis=0) + 1).astype(np.uint8)], axis=0)
    steps = field.steps(level.factors)
    share = min(1.0, LOGITS.cells / float(np.prod(steps)))
    parameters = replace(LOGIT_BAND, link=LOGIT_BAND.link * share * strength)
    colors = fit_colors(graph.channels, labels, level, level, (band[:0], own[:0]), LOGITS.color)
    evidence = WithColors(field, colors)
    labels.ravel()[band], components = solve_band(
        band, choices, labels, level, evidence, graph.channels, parameters, log
    )
    absorb_specks(labels, band, components, level, tuple(np.ceil(steps).astype(int)))
    # With no background named, every segment keeps its large or sure parts: an object may be
    # partly hidden.
    remove_islands(labels, marks, None, level, field, limits=LOGIT_ISLANDS)


def _partition(field: LogitField, graph: CoarseGraph, strength: float, log: SolveLog) -> Partition:
    """The same problem over the whole coarsest level, for its eigenvectors.

    A segment may have no marked cell, so one further vertex stands for each.
    """
    cells, count = len(graph.cells), len(field.logits)
    barriers = LOGIT_BAND.sharpness * graph.color_contrast
    edges = Edges(graph.edges.first, graph.edges.second, cells + count)
    weights = edges.graph(edge_weights(barriers, graph.conductance))
    links = np.zeros((count, cells + count))
    links[:, :cells] = softmax(field.predict(graph.level, graph.cells), axis=0)
    anchors = np.pad(np.arange(1, count + 1, dtype=np.uint8), (cells, 0))
    with log.stage("solve"):
        solved = FastGE(weights, anchors, log.settings(), LOGIT_BAND.link * strength * links)
        log.record(graph.stage, solved.pairs)
        return solved.by_membership()


def _in_groups(field: LogitField, marks: np.ndarray, image: Level) -> tuple[Grouping, LogitField]:
    """Segments that lie far apart share a group, which has the largest of their logits."""
    owners = field.logits.argmax(axis=0) + 1
    centres = (np.argwhere(owners) + 0.5) * field.steps((1, 1))
    # Each segment's likeliest cell too, so that none is without a point.
    peaks = field.logits.reshape(len(field.logits), -1).argmax(axis=1)
    points = np.vstack([centres, centres[peaks], np.argwhere(marks != 0)]).astype(np.intp)
    known = np.concatenate([owners.ravel(), np.arange(1, len(peaks) + 1), marks[marks != 0]])
    grouping = Grouping(points, known, image.spacing)
    groups = grouping.groups[1:]
    merged = [field.logits[groups == name].max(axis=0) for name in np.unique(groups)]
    return grouping, replace(field, logits=np.stack(merged))
