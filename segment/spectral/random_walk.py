"""Clustering without marks: the random walk P = D⁻¹W (Meila and Shi 2001)."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from segment.errors import InputError
from segment.spectral.eigensolver import Eigenpairs, Eigensolver
from segment.spectral.embedding import cluster_rows, unit_rows
from segment.spectral.partition import Partition, Settings
from segment.spectral.pencil import (
    LinkLaplacian,
    Pencil,
    degrees_of,
    shifted_laplacian,
    with_self_loops,
)
from segment.spectral.preconditioner import preconditioner

_SHIFT = 1e-10  # Multigrid needs a matrix that is not singular.


def walk_pencil(weights: sparse.csr_array, degrees: np.ndarray | None = None) -> Pencil:
    """L_D x = λ D x without its constant solution; P's eigenvalues are 1 − λ.

    The right side is D − d dᵀ/Σd, which equals D on every other eigenvector. `degrees` may
    count self-loops that `weights` leaves out.
    """
    sums = degrees_of(weights)
    positive = with_self_loops(sums if degrees is None else degrees)
    demand = LinkLaplacian(positive, positive[None], np.array([[1 / positive.sum()]]))
    return Pencil(shifted_laplacian(weights, sums), None, demand)


def split_by_walk(weights: sparse.csr_array, count: int, settings: Settings) -> Partition:
    """Cluster the rows of P's `count` leading eigenvectors."""
    degrees = degrees_of(weights)
    return cluster_pairs(walk_pairs(weights, count - 1, settings, degrees), degrees)


def walk_pairs(
    weights: sparse.csr_array,
    count: int,
    settings: Settings,
    degrees: np.ndarray,
    start: np.ndarray | None = None,
) -> Eigenpairs:
    """The `count` smallest eigenpairs of `walk_pencil`."""
    if count >= (size := weights.shape[0]):
        raise InputError(
            f"{size} pixels or vertices cannot make {count + 1} segments. Ask for fewer."
        )
    pencil, sums = walk_pencil(weights, degrees), degrees_of(weights)
    cycle = preconditioner(shifted_laplacian(weights, sums + _SHIFT * with_self_loops(sums)))
    if start is None:
        noise = np.random.default_rng(0).standard_normal((size, count))
        start = cycle(pencil.apart @ (noise / np.sqrt(pencil.apart.diagonal)[:, None]))
    solver = Eigensolver(pencil, cycle, settings.tick)
    return solver.smallest(start, settings.tol, settings.mu, settings.leeway)


def cluster_pairs(pairs: Eigenpairs, degrees: np.ndarray) -> Partition:
    """One segment for each of the walk's eigenvectors, and one for the constant."""
    degrees = with_self_loops(degrees)
    vectors = pairs.vectors - degrees @ pairs.vectors / degrees.sum()
    vectors *= np.where(vectors[0] < 0, -1.0, 1.0)
    constant = np.full((len(vectors), 1), 1 / np.sqrt(degrees.sum()))
    rows = unit_rows(np.hstack([vectors, constant]))
    centres, labels = cluster_rows(rows, rows.shape[1])
    memberships = np.linalg.pinv(centres).T @ rows.T
    return Partition(labels + 1, replace(pairs, vectors=vectors), memberships, rows[:, 0].copy)


def normalized_cut(weights: sparse.csr_array, labels: np.ndarray) -> float:
    """Σ cut(A)/vol(A) over the segments: the walk's probability of leaving each in a step."""
    labels = labels.astype(np.min_scalar_type(labels.max()))
    sources = labels.repeat(np.diff(weights.indptr))
    crossing = np.flatnonzero(sources != labels.take(weights.indices))
    volumes = np.bincount(labels, degrees_of(weights))
    cuts = np.bincount(sources[crossing], weights.data[crossing], len(volumes))
    return float((cuts[volumes > 0] / volumes[volumes > 0]).sum())
