"""Partitions the coarsest level, with appearance and nearness as soft must-links."""

from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from segment.affinity.appearance import color_cues, likeness
from segment.affinity.background import Background, find_background
from segment.affinity.canvas import EDGE_SHARPNESS, Canvas, Features, edge_weights
from segment.affinity.grid import Edges
from segment.affinity.histogram import softmax
from segment.affinity.seeds import Seeds
from segment.journal import Journal
from segment.spectral.fastge import FastGE
from segment.spectral.partition import Partition
from segment.spectral.random_walk import normalized_cut, split_by_walk

REFITS = 1
REFIT_WEIGHT = 2.4
BORDER_WEIGHT = 0.46
NEARNESS_WEIGHT = 2.0
BACKGROUND_BIAS = (2.3, -1.1)
"""Log-odds for the background, where its marks surround the object least and most."""
LIKENESS_BARRIER = 6.0
LINK_TOTAL = 11.5
LINK_POWER = 6.0
FLAT_COST = 0.02
NEAR = 0.007
_BLOCKED = 3.0
_FAINT = 1e-12  # Keeps cells that no path reaches part of the problem.
_DRAFT_SLACK = 30
WALK_SHARPNESS = 1.0


def partition_marked(
    canvas: Canvas, seeds: Seeds, features: Features | None, appearance: float, journal: Journal
) -> Partition:
    """Fit appearance to the marks, solve, refit on the result, and solve again."""
    edges, marks = canvas.edges, seeds.marks
    contrast = canvas.contrast(seeds.colors)
    cues = color_cues(canvas, seeds.colors)
    if features is not None:
        contrast, cues = (contrast + features.contrast) / 2, [*cues, features.cue]
    distances = geodesic_distances(canvas, contrast, marks)
    background = find_background(canvas, marks, distances)
    bias = np.interp(background.surrounds, (0, 1), BACKGROUND_BIAS) * background.share
    prior = (bias - NEARNESS_WEIGHT * np.log(distances + NEAR)).astype(np.float32)
    known = _shares(marks, len(prior)) + _border_weights(background, len(marks))

    def solve(links: np.ndarray, slack: float = 1.0) -> tuple[Partition, np.ndarray]:
        with journal.stage("solve"):
            solved = FastGE(graph, marks, journal.settings(slack), links + _FAINT, memberships)
            journal.record("coarse" if len(canvas.levels) > 1 else "full", solved.pairs)
            return solved.by_membership()

    weights, memberships = known, None
    for refits_left in range(REFITS, -1, -1):
        scores = appearance * likeness(cues, weights, background.share)
        change = np.abs(edges.differences(softmax(scores))).sum(axis=0) / 2
        barriers = EDGE_SHARPNESS * contrast + LIKENESS_BARRIER * change
        graph = edges.graph(edge_weights(barriers, canvas.conductance))
        links = _link_scale(canvas) * np.maximum(softmax(scores + prior), 1e-4) ** LINK_POWER
        partition, memberships = solve(links, _DRAFT_SLACK if refits_left else 1)
        stray = strays(edges, partition.labels, marks, background)
        weights = known + REFIT_WEIGHT * _shares(partition.labels * ~stray, len(prior))
    if stray.any():
        links[partition.labels[stray] - 1, stray] = 0
        partition, _ = solve(links)
    return partition


def partition_unmarked(
    canvas: Canvas, count: int, features: Features | None, journal: Journal
) -> tuple[Partition, float]:
    """Split by the random walk. Also returns the normalized cut."""
    contrast = canvas.contrast(canvas.colors)
    if features is not None:
        contrast = (contrast + features.contrast) / 2
    barriers = WALK_SHARPNESS * EDGE_SHARPNESS * contrast
    graph = canvas.edges.graph(edge_weights(barriers, canvas.conductance))
    with journal.stage("solve"):
        partition = split_by_walk(graph, count, journal.settings())
    journal.record("coarse" if len(canvas.levels) > 1 else "full", partition.pairs)
    labels = partition.labels.astype(np.uint8)
    return replace(partition, labels=labels), normalized_cut(graph, labels)


def geodesic_distances(canvas: Canvas, contrast: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """From each label's marks, (k, n), along paths that avoid contrast and others' marks."""
    costs = (contrast + FLAT_COST / np.sqrt(canvas.conductance)) / _cells_across(canvas)
    graph = canvas.edges.graph(costs)
    graph.data += _BLOCKED * (marks > 0)[graph.indices]
    sources = [np.flatnonzero(marks == label) for label in range(1, int(marks.max()) + 1)]
    return np.minimum([dijkstra(graph, indices=cells, min_only=True) for cells in sources], 1e3)


def strays(
    edges: Edges, labels: np.ndarray, marks: np.ndarray, background: Background
) -> np.ndarray:
    """Cells in pieces that hold no mark. The background may have those: it shows through gaps."""
    graph = edges.graph(edges.differences(labels) == 0).copy()
    graph.eliminate_zeros()
    count, pieces = connected_components(graph, directed=True, connection="strong")
    anchored = np.bincount(pieces[marks > 0], minlength=count) > 0
    return ~anchored[pieces] & (background.share[labels - 1, 0] == 0)


def _shares(labels: np.ndarray, count: int) -> np.ndarray:
    """Weights, (k, n), that sum to 1 over each label's cells."""
    members = (labels == np.arange(1, count + 1, dtype=labels.dtype)[:, None]).astype(np.float32)
    return members / np.maximum(members.sum(axis=1, keepdims=True), 1)


def _border_weights(background: Background, size: int) -> np.ndarray:
    weights = np.zeros((len(background.share), size), np.float32)
    weights[:, background.border] = (
        BORDER_WEIGHT * background.share / max(len(background.border), 1)
    )
    return weights


def _cells_across(canvas: Canvas) -> float:
    shape = np.array(canvas.level.shape)
    return float(canvas.edges.size ** (1 / max(np.count_nonzero(shape > 1), 1)))


def _link_scale(canvas: Canvas) -> np.float32:
    """Links reach over the same part of the image at any size."""
    return np.float32(LINK_TOTAL / _cells_across(canvas) ** 2)
