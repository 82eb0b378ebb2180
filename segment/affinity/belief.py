"""Weighs looks, nearness to the marks and size into each cell's chance of being in each segment."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import dijkstra

from segment.affinity.background import Background, find_background
from segment.affinity.canvas import Canvas, Cue, relative
from segment.affinity.grid import Edges
from segment.affinity.histogram import softmax
from segment.affinity.recipe import Recipe

_REFITS = 2
_TEXTURE_COST = 0.3
_FLAT_COST = 0.012
_NEAR = 0.002
_SMALL = 0.02
_BLOCKED = 3.0


@dataclass(frozen=True)
class Belief:
    """Chances, (k, n), from appearance alone and from all the evidence."""

    by_looks: np.ndarray
    overall: np.ndarray
    background: Background


def weigh_evidence(
    canvas: Canvas,
    marks: np.ndarray,
    contrast: np.ndarray,
    cues: list[Cue],
    recipe: Recipe,
    appearance: float,
) -> Belief:
    """Fit appearance to the marks, then refit it to the cells that it wins."""
    distances = geodesic_distances(canvas, contrast, marks)
    background = find_background(canvas, marks, distances)
    nearness = (-recipe.nearness * np.log(distances + _NEAR)).astype(np.float32)
    if not (appearance and contrast.any()):  # The priors would have no evidence to hold them back.
        return Belief(np.zeros_like(nearness), softmax(nearness), background)
    bias = np.interp(background.surrounds, (0, 1), recipe.bias) * background.share
    prior = nearness + bias.astype(np.float32)
    names = np.arange(1, len(prior) + 1, dtype=marks.dtype)[:, None]
    known = _shares(marks == names)
    border = background.border
    known[:, border] += recipe.border * background.share / max(len(border), 1)
    # In grey, a shade that no stroke has met is as often a halo or a shadow as part of the object.
    unseen = recipe.unseen_in_background ** (background.share * (len(canvas.colors) > 1))

    def likeness(weights: np.ndarray) -> np.ndarray:
        return appearance * np.sum([cue.scores(weights, unseen) for cue in cues], axis=0)

    looks = likeness(known)
    overall = softmax(looks + prior)
    for _ in range(_REFITS):
        guess = np.argmax([canvas.blur(chances) for chances in overall], axis=0) + 1
        guess = np.where(marks > 0, marks, guess)
        won = (guess == names) & ~strays(canvas.edges, guess, marks, background)
        looks = likeness(known + recipe.refit * _shares(won))
        areas = won.mean(axis=1, keepdims=True, dtype=np.float32)
        # The more segments there are, the more of them are small for good reason.
        overall = softmax(looks + prior + recipe.area * 2 / len(areas) * np.log(areas + _SMALL))
    return Belief(softmax(looks), overall, background)


def geodesic_distances(canvas: Canvas, contrast: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """From each label's marks, (k, n), along paths that avoid contrast and others' marks."""
    texture = relative(canvas.edges.differences(canvas.texture[0]) ** 2)
    costs = (
        contrast + _TEXTURE_COST * (texture - contrast) + _FLAT_COST / np.sqrt(canvas.conductance)
    )
    graph = canvas.edges.graph(costs / canvas.cells_across)
    graph.data += _BLOCKED * (marks > 0).take(graph.indices)
    sources = [np.flatnonzero(marks == label) for label in range(1, int(marks.max()) + 1)]
    return np.minimum([dijkstra(graph, indices=cells, min_only=True) for cells in sources], 1e3)


def strays(
    edges: Edges, labels: np.ndarray, marks: np.ndarray, background: Background
) -> np.ndarray:
    """Cells in pieces that hold no mark. The background may have those: it shows through gaps."""
    pieces = edges.pieces(labels)
    anchored = np.bincount(pieces[marks > 0], minlength=pieces.max() + 1) > 0
    return ~anchored[pieces] & (background.share[labels - 1, 0] == 0)


def _shares(members: np.ndarray) -> np.ndarray:
    """Weights, (k, n), that sum to 1 over each segment's cells."""
    return members / np.maximum(members.sum(axis=1, keepdims=True, dtype=np.float32), 1)
