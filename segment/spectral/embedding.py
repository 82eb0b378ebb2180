"""From eigenvectors to labels: renormalizing, and clustering the rows."""

import warnings

import numpy as np

_KMEANS_STEPS = 20
_KMEANS_STARTS = 5
_PUBLISHED_MU = 1e-3
_TINY = 1e-300


def unit_rows(block: np.ndarray) -> np.ndarray:
    return block / np.sqrt(np.einsum("ij,ij->i", block, block) + _TINY)[:, None]


def renormalize(vectors: np.ndarray) -> np.ndarray:
    """The paper's rule: scale each column to unit length, then each row."""
    return unit_rows(vectors / (np.linalg.norm(vectors, axis=0) + _TINY))


def published_column(values: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Panel (d) as the authors' code draws it, from eigenvalues and vectors with xᵀL_H x = 1.

    Their vectors have xᵀMx = 1, and only the last is scaled to unit length before the rows are.
    """
    columns = vectors / np.sqrt(values + _PUBLISHED_MU)
    columns[:, -1] /= np.linalg.norm(columns[:, -1]) + _TINY
    return unit_rows(columns)[:, 0]


def memberships_about(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each row as an affine combination of the k segments' centres: (k, n), summing to 1."""
    middle = centres.mean(axis=0)
    return np.linalg.pinv(centres - middle).T @ (vectors - middle).T + 1 / len(centres)


def column_about(memberships: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The first column, renormalized with lengths measured on the centres, not on all vertices.

    Making the columns and the constant orthonormal over the centres only rotates the memberships.
    """
    first = centres[:, 0] - centres[:, 0].mean()
    return (unit_rows(memberships.T) @ first / (np.abs(first).max() + _TINY)).clip(-1, 1)


def kmeans(rows: np.ndarray, start: np.ndarray | int, seed: int = 0) -> tuple[np.ndarray, ...]:
    """Centres, and labels from 0. It starts from given centres, or from so many by k-means++."""
    from scipy.cluster.vq import kmeans2

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # A cluster may well end empty.
        minit = "++" if isinstance(start, int) else "matrix"
        return kmeans2(rows, start, _KMEANS_STEPS, minit=minit, check_finite=False, rng=seed)


def cluster_rows(rows: np.ndarray, count: int) -> np.ndarray:
    """The best of a few seeded k-means runs. Labels count from 0."""
    runs = (kmeans(rows, int(count), seed) for seed in range(_KMEANS_STARTS))
    _, labels = min(runs, key=lambda run: ((rows - run[0][run[1]]) ** 2).sum())
    return in_order_of_appearance(labels)


def in_order_of_appearance(labels: np.ndarray) -> np.ndarray:
    """Number the labels again, from 0."""
    _, first, compact = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[compact]
