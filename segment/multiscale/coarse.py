"""Partitions the coarsest level, with the evidence as soft must-links."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from segment.graph.coarse_graph import CoarseGraph, edge_weights
from segment.multiscale import weights as fitted
from segment.multiscale.posterior import weigh_evidence
from segment.multiscale.terms import Named, Terms, normalized
from segment.solve_log import SolveLog
from segment.spectral.fastge import FastGE
from segment.spectral.partition import Partition
from segment.spectral.random_walk import normalized_cut, split_by_walk

_NEIGHBOUR_WEIGHT = 0.005
_FEATURE_CONTRAST = 0.2  # Its share; patches are too coarse to place a boundary.
_FAINT = 1e-12  # Keeps cells that no path reaches part of the problem.
_NEARNESS = 2.4
_WALK_SHARPNESS, _WALK_TEXTURE_CONTRAST = 5.0, 1.5


@dataclass(frozen=True)
class Model:
    """What a method adds to colour, where there are no marks.

    Attributes:
        contrast: On each edge, with mean 1.
        neighbours: A symmetric graph that joins nearest neighbours in feature space.
    """

    contrast: np.ndarray | None = None
    neighbours: sparse.csr_array | None = None

    def mix(self, contrast: np.ndarray) -> np.ndarray:
        if self.contrast is None:
            return contrast
        return contrast + _FEATURE_CONTRAST * (self.contrast - contrast)

    def weights(self, graph: CoarseGraph, barriers: np.ndarray) -> sparse.csr_array:
        lattice = graph.edges.graph(edge_weights(barriers, graph.conductance))
        return lattice if self.neighbours is None else lattice + _NEIGHBOUR_WEIGHT * self.neighbours


def partition_marked(terms: Terms, appearance: float, log: SolveLog) -> Partition:
    """Link each cell to its likeliest segment, weaken the edges between unlike cells, and solve."""
    if appearance and terms.contrast.any():
        posterior, cells = weigh_evidence(terms, fitted.ROUNDS, appearance)
    else:  # With no evidence but nearness, the other priors would take all.
        posterior = normalized(_NEARNESS * terms.priors["nearness"])
        cells = {"appearance": np.zeros_like(posterior)}
    across = terms.of_edges(cells)
    conductances, links, _ = edges_and_links(
        terms, posterior, across, fitted.BARRIERS, fitted.LINKS
    )
    graph, marks = terms.graph.edges.graph(conductances), _anchored(terms.marks, posterior)
    with log.stage("solve"):
        solved = FastGE(graph, marks, log.settings(), links + _FAINT)
        log.record(terms.graph.stage, solved.pairs)
        return solved.by_membership()


def edges_and_links(
    terms: Terms,
    posterior: np.ndarray,
    across: Named,
    barriers: Mapping[str, float],
    links: Sequence[float],
) -> tuple[np.ndarray, np.ndarray, float]:
    """The weights of the edges and of the soft must-links, and the power on the posterior."""
    total = np.sum([weight * across[name] for name, weight in barriers.items()], axis=0)
    # Among many segments a high posterior is rarer, so the power is lower.
    power = links[1] * min(1, 20 / len(posterior) ** 2)
    # Scaled so that links reach over the same part of the image at any size.
    linked = links[0] / terms.graph.cells_across**2 * np.maximum(posterior, 0.05) ** power
    return edge_weights(total, terms.graph.conductance), linked, power


def _anchored(marks: np.ndarray, posterior: np.ndarray) -> np.ndarray:
    """The pencil needs a vertex in each set, so a segment with no mark gets its likeliest cell."""
    marks, counts = marks.copy(), np.bincount(marks, minlength=len(posterior) + 1)
    for row in np.flatnonzero(counts[1:] == 0):
        marks[np.where(marks == 0, posterior[row], -1).argmax()] = row + 1
    return marks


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
