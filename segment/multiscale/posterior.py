"""Each cell's posterior for each segment, from the evidence, nearness to the marks and size."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.special import softmax

from segment.evidence.source import Examples, Source
from segment.graph.coarse_graph import CoarseGraph, relative
from segment.graph.grid import Edges
from segment.multiscale.background import Background, find_background
from segment.parameters import CoarseParameters

_REFITS = 2
_NEAR = 0.002
_SMALL = 0.02
_BLOCKED = 3.0


@dataclass(frozen=True)
class Estimate:
    """Probabilities, (k, n): from the sources alone, and with the priors."""

    likelihood: np.ndarray
    posterior: np.ndarray
    background: Background


def weigh_evidence(
    graph: CoarseGraph,
    marks: np.ndarray,
    contrast: np.ndarray,
    sources: list[Source],
    parameters: CoarseParameters,
    appearance: float,
) -> Estimate:
    """Fit the sources to the marks, then refit them to the cells that each segment wins."""
    distances = geodesic_distances(graph, contrast, marks, parameters)
    background = find_background(graph, marks, distances)
    nearness = (-parameters.nearness * np.log(distances + _NEAR)).astype(np.float32)
    if not (appearance and contrast.any()):  # With no evidence, the other priors would take all.
        return Estimate(np.zeros_like(nearness), softmax(nearness, axis=0), background)
    bias = np.interp(background.surrounds, (0, 1), parameters.bias) * background.share
    prior = nearness + bias.astype(np.float32)
    names = np.arange(1, len(prior) + 1, dtype=marks.dtype)[:, None]
    known = _shares(marks == names)
    border = background.border
    known[:, border] += parameters.border * background.share / max(len(border), 1)
    # In grey, a shade that no stroke has met is as often a halo or a shadow as part of the object.
    unseen = parameters.unseen_in_background ** (background.share * (len(graph.colors) > 1))

    def log_likelihood(weights: np.ndarray) -> np.ndarray:
        examples = Examples(graph.level, graph.cells, weights, unseen)
        scores = [source.fit(examples).predict(graph.level, graph.cells) for source in sources]
        return appearance * np.sum(scores, axis=0)

    scores = log_likelihood(known)
    posterior = softmax(scores + prior, axis=0)
    for _ in range(_REFITS):
        guess = np.argmax([graph.blur(row) for row in posterior], axis=0) + 1
        guess = np.where(marks > 0, marks, guess)
        won = (guess == names) & ~unseeded(graph.edges, guess, marks, background)
        scores = log_likelihood(known + parameters.refit * _shares(won))
        areas = won.mean(axis=1, keepdims=True, dtype=np.float32)
        # The more segments there are, the more of them are small for good reason.
        size_prior = parameters.area * 2 / len(areas) * np.log(areas + _SMALL)
        posterior = softmax(scores + prior + size_prior, axis=0)
    return Estimate(softmax(scores, axis=0), posterior, background)


def geodesic_distances(
    graph: CoarseGraph, contrast: np.ndarray, marks: np.ndarray, parameters: CoarseParameters
) -> np.ndarray:
    """From each label's marks, (k, n), along paths that avoid contrast and others' marks.

    As in Bai and Sapiro (2007).
    """
    texture = relative(graph.edges.differences(graph.texture[0]) ** 2)
    costs = (
        contrast
        + parameters.texture_cost * (texture - contrast)
        + parameters.flat_cost / np.sqrt(graph.conductance)
    )
    paths = graph.edges.graph(costs / graph.cells_across)
    paths.data += _BLOCKED * (marks > 0).take(paths.indices)
    sources = [np.flatnonzero(marks == label) for label in range(1, int(marks.max()) + 1)]
    return np.minimum([dijkstra(paths, indices=cells, min_only=True) for cells in sources], 1e3)


def unseeded(
    edges: Edges, labels: np.ndarray, marks: np.ndarray, background: Background
) -> np.ndarray:
    """Cells of connected components that hold no mark, but for the background's."""
    components = edges.components(labels)
    anchored = np.bincount(components[marks > 0], minlength=components.max() + 1) > 0
    return ~anchored[components] & (background.share[labels - 1, 0] == 0)


def _shares(members: np.ndarray) -> np.ndarray:
    """Weights, (k, n), that sum to 1 over each segment's cells."""
    return members / np.maximum(members.sum(axis=1, keepdims=True, dtype=np.float32), 1)
