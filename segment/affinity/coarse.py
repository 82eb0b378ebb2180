"""Partitions the coarsest level, with appearance and nearness as soft must-links."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from segment.affinity.appearance import color_cues
from segment.affinity.belief import strays, weigh_evidence
from segment.affinity.canvas import Canvas, Features, edge_weights
from segment.affinity.recipe import COLOR, LEARNED
from segment.affinity.seeds import Seeds
from segment.journal import Journal
from segment.spectral.fastge import FastGE
from segment.spectral.partition import Partition
from segment.spectral.random_walk import normalized_cut, split_by_walk

_LINK_POWER = 10
_TWIN_WEIGHT = 0.005
_FEATURE_CONTRAST = 0.2  # Its share; patches are too coarse to place a boundary.
_FAINT = 1e-12  # Keeps cells that no path reaches part of the problem.
_TEXTURE_CONTRAST = 0.15
_WALK_SHARPNESS, _WALK_TEXTURE_CONTRAST = 5.0, 1.5


def partition_marked(
    canvas: Canvas, seeds: Seeds, features: Features | None, appearance: float, journal: Journal
) -> Partition:
    """Link each cell to its likeliest segment, weaken the edges where that changes, and solve."""
    edges, marks = canvas.edges, seeds.marks
    contrast = _with_features(canvas.contrast(seeds.colors, _TEXTURE_CONTRAST), features)
    recipe = COLOR if features is None else LEARNED
    cues = color_cues(canvas, seeds.colors, recipe)
    if features is not None:
        cues.append(features.cue)
    belief = weigh_evidence(canvas, marks, contrast, cues, recipe, appearance)

    change = np.abs(edges.differences(belief.by_looks)).sum(axis=0) / 2
    barriers = recipe.sharpness * contrast + recipe.likeness_barrier * change
    graph = _graph(canvas, barriers, features)
    # Only sure cells are linked; among many segments, sureness is rarer and the bar is lower.
    sureness = np.maximum(belief.overall, 0.01) ** min(_LINK_POWER, 200 / len(belief.overall) ** 2)
    # Scaled so that links reach over the same part of the image at any size.
    links = recipe.links / canvas.cells_across**2 * sureness

    def solve(guess: np.ndarray | None) -> tuple[Partition, np.ndarray]:
        with journal.stage("solve"):
            solved = FastGE(graph, marks, journal.settings(), links + _FAINT, guess)
            journal.record(canvas.stage, solved.pairs)
            return solved.by_membership()

    def unlink_strays(labels: np.ndarray) -> bool:
        """Only their links would hold them up."""
        stray = strays(edges, labels, marks, belief.background)
        links[labels[stray] - 1, stray] = 0
        return bool(stray.any())

    unlink_strays(np.where(marks > 0, marks, belief.overall.argmax(axis=0) + 1))
    partition, memberships = solve(None)
    if unlink_strays(partition.labels):
        partition, _ = solve(memberships)
    return partition


def partition_unmarked(
    canvas: Canvas, count: int, features: Features | None, journal: Journal
) -> tuple[Partition, float]:
    """Split by the random walk. Also returns the normalized cut."""
    contrast = _with_features(canvas.contrast(canvas.colors, _WALK_TEXTURE_CONTRAST), features)
    graph = _graph(canvas, _WALK_SHARPNESS * contrast, features)
    with journal.stage("solve"):
        partition = split_by_walk(graph, count, journal.settings())
    journal.record(canvas.stage, partition.pairs)
    labels = partition.labels.astype(np.uint8)
    return replace(partition, labels=labels), normalized_cut(graph, labels)


def _with_features(contrast: np.ndarray, features: Features | None) -> np.ndarray:
    return contrast + _FEATURE_CONTRAST * (features.contrast - contrast) if features else contrast


def _graph(canvas: Canvas, barriers: np.ndarray, features: Features | None) -> sparse.csr_array:
    graph = canvas.edges.graph(edge_weights(barriers, canvas.conductance))
    return graph + _TWIN_WEIGHT * features.twins if features else graph
