"""From a network's coarse logits to labels that lie on the picture's edges, level by level."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import softmax

from segment.evidence.color import fit_colors
from segment.evidence.sam_field import LogitField
from segment.evidence.source import Evidence, Scale
from segment.graph.coarse_graph import CoarseGraph, edge_weights
from segment.graph.grid import Edges, Shape, boundaries, dilate, upsample
from segment.graph.pyramid import Level
from segment.multiscale.band import solve_band
from segment.multiscale.grouping import MOST_GROUPS, Grouping
from segment.multiscale.seeds import DISPUTED, marks_by_level
from segment.multiscale.specks import absorb_specks
from segment.multiscale.upsampling import upsample_field
from segment.parameters import BandParameters
from segment.solution import Solution
from segment.solve_log import SolveLog
from segment.spectral.fastge import FastGE
from segment.spectral.partition import Partition

LOGIT_BAND = BandParameters(
    sharpness=1.0, likelihood_barrier=0.0, link=0.1, link_power=1.0, parent_link=1e-4
)
K = dict(margin=5.0, cells=2.5, power=1.0, col=0.0, speck=1, graph=1)


def solve_from_logits(
    field: LogitField, marks: np.ndarray, graph: CoarseGraph, strength: float, log: SolveLog
) -> Solution:
    """Each cell gets a soft must-link to each segment, by its probability times `strength`."""
    if len(field.logits) > MOST_GROUPS:
        return _solve_in_groups(field, marks, graph, strength, log)
    pooled = marks_by_level(marks.astype(np.uint8, copy=False), graph.levels)
    # The coarsest level has fewer cells than there are logits, so the labels start below it.
    first = max(len(graph.levels) - 2, 0)
    for depth in range(first, -1, -1):
        level = graph.levels[depth]
        with log.stage("refine"):
            if depth == first:
                labels, unsure = _likeliest(field, level)
            else:
                steps = graph.levels[depth + 1].steps
                unsure = upsample(dilate(boundaries(labels)), steps, level.shape)
                labels = upsample(labels, steps, level.shape)
            _decide(labels, unsure, pooled[depth], field, level, graph, strength, log)
    partition = _partition(field, graph, strength, log)
    coarse = graph.as_grid(partition.labels[: len(graph.cells)])
    spread = partial(upsample_cells, coarse, graph.level.factors, labels)
    return Solution(labels, partition, spread, soft=field.probabilities)


def upsample_cells(
    coarse: np.ndarray, factors: Shape, labels: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """`upsample_field` without the vertices that follow the cells."""
    return upsample_field(coarse, factors, labels, values[: np.count_nonzero(coarse)])


def _likeliest(field: LogitField, level: Level) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's label, and whether another comes close."""
    scores = field.over(level.shape, level.factors)
    labels = (scores.argmax(axis=0) + 1).astype(np.uint8)
    close = np.count_nonzero(scores > scores.max(axis=0) - K["margin"], axis=0) > 1
    return labels, close | boundaries(labels)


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
    # The cells that share one logit share its link, so on finer levels the edges count for more.
    share = min(1, K["cells"] / np.prod(field.steps(level.factors))) ** K["power"]
    parameters = replace(LOGIT_BAND, link=LOGIT_BAND.link * share * strength)
    if not K["graph"]:
        return
    evidence = field
    if K["col"]:
        colors = fit_colors(graph.channels, labels, level, level, (band[:0], own[:0]), K["col"])
        evidence = _WithColors(field, colors, 1.0 if share > 0.2 else K.get("fine", 1.0))
    labels.ravel()[band], components = solve_band(
        band, choices, labels, level, evidence, graph.channels, parameters, log
    )
    if K["speck"]:
        side = K["speck"] * np.ceil(field.steps(level.factors)).astype(int)
        absorb_specks(labels, band, components, level, tuple(side))


@dataclass(frozen=True)
class _WithColors:
    field: LogitField
    colors: Evidence
    w: float
    scale: Scale = "any"

    def predict(self, level: Level, cells: np.ndarray) -> np.ndarray:
        scores, colors = self.field.predict(level, cells), self.colors.predict(level, cells)
        scores *= self.w
        scores[: len(colors)] += colors - colors.max(axis=0)
        return scores


def _partition(field: LogitField, graph: CoarseGraph, strength: float, log: SolveLog) -> Partition:
    """The same problem over the whole coarsest level, for its eigenvectors.

    A segment may have no marked cell, so one further vertex stands for each.
    """
    cells, count = len(graph.cells), len(field.logits)
    barriers = LOGIT_BAND.sharpness * graph.contrast(graph.colors, 0.0)
    edges = Edges(graph.edges.first, graph.edges.second, cells + count)
    weights = edges.graph(edge_weights(barriers, graph.conductance))
    links = np.zeros((count, cells + count))
    links[:, :cells] = softmax(field.predict(graph.level, graph.cells), axis=0)
    anchors = np.pad(np.arange(1, count + 1, dtype=np.uint8), (cells, 0))
    with log.stage("solve"):
        solved = FastGE(weights, anchors, log.settings(), LOGIT_BAND.link * strength * links)
        log.record(graph.stage, solved.pairs)
        return solved.by_membership()


def _solve_in_groups(
    field: LogitField, marks: np.ndarray, graph: CoarseGraph, strength: float, log: SolveLog
) -> Solution:
    owners = field.logits.argmax(axis=0) + 1
    centres = (np.argwhere(owners) + 0.5) * field.steps((1, 1))
    # Each segment's likeliest cell too, so that none is without a point.
    peaks = field.logits.reshape(len(field.logits), -1).argmax(axis=1)
    points = np.vstack([centres, centres[peaks], np.argwhere(marks != 0)]).astype(np.intp)
    known = np.concatenate([owners.ravel(), np.arange(1, len(peaks) + 1), marks[marks != 0]])
    grouping = Grouping(points, known, graph.levels[0].spacing)
    groups = grouping.groups
    merged = [field.logits[groups[1:] == name].max(axis=0) for name in np.unique(groups[1:])]
    grouped = solve_from_logits(
        replace(field, logits=np.stack(merged)), groups[marks], graph, strength, log
    )
    soft = partial(grouping.probabilities, grouped)
    return replace(grouped, labels=grouping.ungroup(grouped.labels), soft=soft)
