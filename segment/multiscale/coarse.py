"""Partitions the coarsest level, with the evidence as soft must-links."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from segment.graph.coarse_graph import CoarseGraph, edge_weights
from segment.graph.grid import boundaries
from segment.multiscale.overruled import reclaimed_cells
from segment.multiscale.posterior import Round, posterior_of, weigh_evidence
from segment.multiscale.revision import network_logits, opinions
from segment.multiscale.rim import solve_open_cells
from segment.multiscale.terms import Named, Terms, normalized
from segment.parameters import weights as fitted
from segment.solve_log import SolveLog
from segment.spectral.partition import Partition
from segment.spectral.random_walk import normalized_cut, split_by_walk

_SURE = 0.995
_NEARNESS = 2.4
_WALK_SHARPNESS = 5.0


def partition_marked(
    terms: Terms, appearance: float, log: SolveLog
) -> tuple[Partition, np.ndarray | None]:
    """Link each cell to its likeliest segment, weaken the edges between unlike cells, and solve.

    Also returns the network's logits, (k, n), where it had a say.
    """
    logits = None
    if appearance and terms.contrast.any():
        estimates = weigh_evidence(terms, fitted.ROUNDS, appearance)
        posterior, cells = estimates[-1]
        if (logits := network_logits(terms, estimates)) is not None:
            posterior = posterior_of(terms, opinions(posterior, logits), fitted.REVISION)
    else:  # With no evidence but nearness, the other priors would take all.
        posterior = normalized(_NEARNESS * terms.priors["nearness"])
        cells = {"appearance": np.zeros_like(posterior)}
    across = terms.of_edges(cells)
    conductances = conductances_of(terms, across, fitted.BARRIERS)
    links = links_of(terms, posterior, fitted.LINKS)[0]
    with log.stage("solve"):
        settled = settled_labels(terms, posterior)
        partition = solve_open_cells(terms.graph, settled, conductances, links, log)
        if (claimed := reclaimed_cells(terms, partition.labels, log)).any():
            settled = np.where(claimed, terms.roles.background or 0, settled)
            partition = solve_open_cells(terms.graph, settled, conductances, links, log)
            logits = None if logits is None else logits * ~claimed
    return partition, logits


def settled_labels(terms: Terms, posterior: np.ndarray) -> np.ndarray:
    """The labels of marked cells, and of sure ones among sure ones. The open cells have 0."""
    graph, labels, sure = terms.graph, posterior.argmax(axis=0) + 1, posterior.max(axis=0) > _SURE
    sure &= ~graph.from_grid(boundaries(graph.as_grid(np.where(sure, labels, labels.max() + 1))))
    return np.where(terms.marks > 0, terms.marks, sure * labels)


def conductances_of(terms: Terms, across: Named, barriers: Mapping[str, float]) -> np.ndarray:
    total = np.sum([weight * across[name] for name, weight in barriers.items()], axis=0)
    return edge_weights(total, terms.graph.conductance)


def links_of(terms: Terms, posterior: np.ndarray, weights: Round) -> tuple[np.ndarray, np.ndarray]:
    """The soft must-links, (k, n), and the power on the posterior that they have, (k, 1)."""
    total, power = (
        np.exp(np.array(weights[name], np.float32))[terms.roles.parts, None]
        for name in ("log_total", "log_power")
    )
    # Among many segments a high posterior is rarer.
    power = power * min(1, 20 / len(posterior) ** 2)
    # Scaled so that links reach over the same part of the image at any size.
    scale = total / terms.graph.cells_across**2
    return scale * np.exp(np.maximum(power * np.log(posterior), -30)), power


def partition_unmarked(graph: CoarseGraph, count: int, log: SolveLog) -> tuple[Partition, float]:
    """Split by the random walk. Also returns the normalized cut."""
    barriers = _WALK_SHARPNESS * graph.outline_contrast(graph.colors)
    weights = graph.edges.graph(edge_weights(barriers, graph.conductance))
    with log.stage("solve"):
        partition = split_by_walk(weights, count, log.settings())
    log.record(graph.stage, partition.pairs)
    labels = partition.labels.astype(np.uint8)
    return replace(partition, labels=labels), normalized_cut(weights, labels)
