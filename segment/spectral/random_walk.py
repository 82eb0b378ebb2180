"""Clustering without marks: the random walk P = D⁻¹W (Meila and Shi 2001)."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from segment.errors import InputError
from segment.spectral.eigensolver import Eigensolver
from segment.spectral.embedding import cluster_rows, unit_rows
from segment.spectral.multigrid import Multigrid
from segment.spectral.partition import Partition, Settings
from segment.spectral.pencil import (
    LinkLaplacian,
    Pencil,
    degrees_of,
    shifted_laplacian,
    with_self_loops,
)

_SHIFT = 1e-6  # Multigrid needs a matrix that is not singular.


def walk_pencil(weights: sparse.csr_array) -> Pencil:
    """L_D x = λ D x without its constant solution; P's eigenvalues are 1 − λ.

    The right side is D − d dᵀ/Σd, which equals D on every other eigenvector.
    """
    degrees = degrees_of(weights)
    positive = with_self_loops(degrees)
    demand = LinkLaplacian(positive, positive[None], np.array([[1 / positive.sum()]]))
    return Pencil(shifted_laplacian(weights, degrees), None, demand)


def split_by_walk(weights: sparse.csr_array, count: int, settings: Settings) -> Partition:
    """Cluster the rows of P's `count` leading eigenvectors."""
    if count > (size := weights.shape[0]):
        raise InputError(f"{size} pixels or vertices cannot make {count} segments. Ask for fewer.")
    pencil = walk_pencil(weights)
    degrees = pencil.apart.diagonal
    cycle = Multigrid(shifted_laplacian(weights, degrees_of(weights) + _SHIFT * degrees))
    noise = np.random.default_rng(0).standard_normal((pencil.size, count - 1))
    start = cycle(pencil.apart @ noise)
    pairs = Eigensolver(pencil, cycle, settings.tick).smallest(start, settings.tol, settings.mu)

    vectors = pairs.vectors - degrees @ pairs.vectors / degrees.sum()
    vectors *= np.where(vectors[0] < 0, -1.0, 1.0)
    constant = np.full((pencil.size, 1), 1 / np.sqrt(degrees.sum()))
    rows = unit_rows(np.hstack([vectors, constant]))
    labels = cluster_rows(rows, count)
    centres = np.array([rows[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    memberships = np.linalg.pinv(centres).T @ rows.T
    return Partition(labels + 1, replace(pairs, vectors=vectors), memberships, rows[:, 0].copy)


def normalized_cut(weights: sparse.csr_array, labels: np.ndarray) -> float:
    """Σ cut(A)/vol(A) over the segments: the walk's probability of leaving each in a step."""
    edges = weights.tocoo()
    sources = labels[edges.row]
    volumes = np.bincount(sources, edges.data)
    cuts = np.bincount(sources, edges.data * (sources != labels[edges.col]))
    return float((cuts[volumes > 0] / volumes[volumes > 0]).sum())
