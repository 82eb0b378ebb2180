"""Partitions the coarsest level, with the evidence as soft must-links."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from segment.evidence.color import coarse_sources
from segment.evidence.source import Source
from segment.graph.coarse_graph import CoarseGraph, edge_weights
from segment.multiscale.posterior import unseeded, weigh_evidence
from segment.multiscale.seeds import Seeds
from segment.parameters import COLOR, CoarseParameters
from segment.prompts import Prompts
from segment.solve_log import SolveLog
from segment.spectral.fastge import FastGE
from segment.spectral.partition import Partition
from segment.spectral.random_walk import normalized_cut, split_by_walk

_NEIGHBOUR_WEIGHT = 0.005
_FEATURE_CONTRAST = 0.2  # Its share; patches are too coarse to place a boundary.
_FAINT = 1e-12  # Keeps cells that no path reaches part of the problem.
_WALK_SHARPNESS, _WALK_TEXTURE_CONTRAST = 5.0, 1.5


@dataclass(frozen=True)
class Model:
    """What a method adds to colour.

    Attributes:
        sources: Further evidence.
        contrast: On each edge, with mean 1.
        neighbours: A symmetric graph that joins nearest neighbours in feature space.
    """

    parameters: CoarseParameters = COLOR
    sources: tuple[Source, ...] = ()
    contrast: np.ndarray | None = None
    neighbours: sparse.csr_array | None = None

    def mix(self, contrast: np.ndarray) -> np.ndarray:
        if self.contrast is None:
            return contrast
        return contrast + _FEATURE_CONTRAST * (self.contrast - contrast)

    def weights(self, graph: CoarseGraph, barriers: np.ndarray) -> sparse.csr_array:
        lattice = graph.edges.graph(edge_weights(barriers, graph.conductance))
        return lattice if self.neighbours is None else lattice + _NEIGHBOUR_WEIGHT * self.neighbours


def partition_marked(
    graph: CoarseGraph,
    prompts: Prompts,
    seeds: Seeds,
    model: Model,
    appearance: float,
    log: SolveLog,
) -> Partition:
    """Link each cell to its likeliest segment, weaken the edges where that changes, and solve."""
    edges, marks, parameters = graph.edges, seeds.marks, model.parameters
    contrast = model.mix(graph.contrast(seeds.colors, parameters.texture_contrast))
    sources = [*coarse_sources(graph, seeds.colors, parameters), *model.sources]
    estimate = weigh_evidence(graph, marks, contrast, sources, parameters, appearance)

    change = np.abs(edges.differences(estimate.likelihood)).sum(axis=0) / 2
    barriers = parameters.sharpness * contrast + parameters.likelihood_barrier * change
    weights = model.weights(graph, barriers)
    # Among many segments a high posterior is rarer, so the power is lower.
    power = min(parameters.link_power, 200 / len(prompts.segments) ** 2)
    # Scaled so that links reach over the same part of the image at any size.
    links = parameters.links / graph.cells_across**2 * np.maximum(estimate.posterior, 0.01) ** power

    def solve(guess: np.ndarray | None) -> Partition:
        with log.stage("solve"):
            solved = FastGE(weights, marks, log.settings(), links + _FAINT, guess)
            log.record(graph.stage, solved.pairs)
            return solved.by_membership()

    def unlink_unseeded(labels: np.ndarray) -> bool:
        """Unseeded components lose their soft links, so that they join their surroundings."""
        cells = unseeded(edges, labels, marks, estimate.background)
        links[labels[cells] - 1, cells] = 0
        return bool(cells.any())

    unlink_unseeded(np.where(marks > 0, marks, estimate.posterior.argmax(axis=0) + 1))
    partition = solve(None)
    return solve(partition.memberships) if unlink_unseeded(partition.labels) else partition


def partition_unmarked(
    graph: CoarseGraph, count: int, model: Model, log: SolveLog
) -> tuple[Partition, float]:
    """Split by the random walk. Also returns the normalized cut."""
    contrast = model.mix(graph.contrast(graph.colors, _WALK_TEXTURE_CONTRAST))
    weights = model.weights(graph, _WALK_SHARPNESS * contrast)
    with log.stage("solve"):
        partition = split_by_walk(weights, count, log.settings())
    log.record(graph.stage, partition.pairs)
    labels = partition.labels.astype(np.uint8)
    return replace(partition, labels=labels), normalized_cut(weights, labels)
