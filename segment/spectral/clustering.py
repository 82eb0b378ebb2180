"""Clusters a graph of any weights, with marks or without, by solving it with its crumbs merged."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse

from segment.spectral.conditioning import FAINTEST, Graph
from segment.spectral.constraints import Scale
from segment.spectral.eigensolver import Eigenpairs
from segment.spectral.fastge import FastGE
from segment.spectral.multilevel import estimated_pairs
from segment.spectral.partition import Partition, Settings
from segment.spectral.pencil import degrees_of, with_self_loops
from segment.spectral.random_walk import cluster_pairs, normalized_cut, walk_pairs

Record = Callable[[str, Eigenpairs], None]

_CRUMB = 1 / 20  # Of an average segment, or of the largest component if that is smaller.
# Edges this faint hold a crumb. The second is tried if crumbs still take an eigenvector.
_FAINT = 1e-4, 0.1
_LARGEST_C = 1e100
_VOTES = 10


@dataclass(frozen=True)
class Clustering:
    """A partition of the merged graph, each vertex's place in that, and its `Graph.lifts`.

    `converge` is given if the eigenpairs are estimates, and solves on from them.
    """

    partition: Partition
    places: np.ndarray
    lifts: int
    converge: Callable[[], Partition] | None = None


def large_components(numbers: np.ndarray, count: int) -> tuple[np.ndarray, float]:
    """The vertices outside crumbs (all, if too few are), and the least size that is no crumb.

    Args:
        numbers: Each vertex's connected component.
    """
    sizes = np.bincount(numbers)
    least = max(2, _CRUMB * min(len(numbers) / count, sizes.max()))
    large = sizes[numbers] >= least
    return np.flatnonzero(large | (large.sum() < count)), least


def cluster_unmarked(
    graph: Graph, count: int, least: float, estimate: bool, settings: Settings, record: Record
) -> Clustering:
    """Split by the random walk. A crumb would take an eigenvector, so it is merged first.

    Args:
        graph: With a largest weight of 1.
        least: Groups of fewer vertices can be crumbs.
        estimate: Whether rough eigenpairs will do.
    """
    found = None
    for faint in _FAINT[-1:] if estimate else _FAINT:
        places = _places(graph.hosts(faint, np.ones(len(graph.loops)), least))
        if places.max() + 1 < count:
            places = np.arange(len(places))
        if found and np.array_equal(places, found.places):
            break
        merged = graph.merged(places).lifted()
        degrees = merged.degrees
        if estimate:
            pairs = estimated_pairs(merged, count - 1, settings)
        else:
            pairs = walk_pairs(merged.edges, count - 1, settings, degrees)
        record("estimate" if estimate else "full", pairs)
        converge = partial(converged, merged, replace(settings, tick=None), pairs)
        partition = cluster_pairs(pairs, degrees)
        found = Clustering(partition, places, merged.lifts, converge if estimate else None)
        # Each eigenvector spreads a share of 1 over the vertices.
        shares = degrees * (found.partition.pairs.vectors**2).sum(axis=1)
        if np.sort(shares)[-int(least) :].sum() < 0.5:
            break
    assert found
    return found


def converged(graph: Graph, settings: Settings, estimates: Eigenpairs) -> Partition:
    start = estimates.vectors.astype(np.float64)
    pairs = walk_pairs(graph.edges, start.shape[1], settings, graph.degrees, start)
    return cluster_pairs(pairs, graph.degrees)


def cluster_marked(
    graph: Graph, unit: float, marks: np.ndarray, order: int, settings: Settings, record: Record
) -> Clustering:
    """Give the eigenpairs of the paper's pencil, and labels from one with firm must-links.

    On most graphs the paper's must-links are weak, and a vector then splits a label's marks.

    Args:
        graph: With a largest weight of 1, which stands for `unit`.
        marks: In every connected component.
        order: See `Scale`.
    """
    degrees = with_self_loops(graph.degrees)
    inverse_c = float(degrees.min()) * float(degrees.max()) * unit
    held = float(np.clip(inverse_c, 1 / _LARGEST_C, _LARGEST_C))
    hosts = graph.hosts(FAINTEST, marks > 0, 1)
    places, kept = _places(hosts), hosts == np.arange(len(hosts))
    merged = graph.merged(places).lifted()
    edges, marks = merged.edges, marks[kept]
    scale = Scale(np.maximum(degrees[kept], degrees_of(edges)).clip(FAINTEST), 1 / held, order)

    pairs = FastGE(edges, marks, settings, scale=scale).pairs
    pairs = replace(pairs, values=pairs.values * (inverse_c / held))
    record("full", pairs)
    firm = FastGE(edges, marks, replace(settings, mu=None), scale=replace(scale, c=_LARGEST_C))
    record("labels", firm.pairs)
    # The indicator spikes at isolated marks, which suits the paper's rule; large sets do not.
    candidates = firm.by_membership(), firm.as_published()
    best = min(candidates, key=lambda partition: normalized_cut(edges, partition.labels))
    partition = replace(best, labels=_voted(edges, best.labels, marks), pairs=pairs)
    return Clustering(partition, places, merged.lifts)


def _places(hosts: np.ndarray) -> np.ndarray:
    return (hosts == np.arange(len(hosts))).cumsum().take(hosts) - 1


def _voted(weights: sparse.csr_array, labels: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Unmarked vertices take their neighbours' label by weight, while that lowers the cut."""
    cut = normalized_cut(weights, labels)
    for _ in range(_VOTES):
        votes = weights @ (labels[:, None] == np.arange(1, marks.max() + 1))
        voted = np.where(marks > 0, marks, votes.argmax(axis=1) + 1).astype(labels.dtype)
        if np.array_equal(voted, labels) or cut < (cut := normalized_cut(weights, voted)):
            break
        labels = voted
    return labels
