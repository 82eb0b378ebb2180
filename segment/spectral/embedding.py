"""From eigenvectors to labels: renormalizing, and clustering the rows."""

import warnings

import numpy as np

_KMEANS_STEPS = 20
_KMEANS_STARTS = 5
_SAMPLE_PER_CLUSTER, _SETTLING_STEPS = 600, 4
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


def kmeans(
    rows: np.ndarray, start: np.ndarray | int, seed: int = 0, steps: int = _KMEANS_STEPS
) -> tuple[np.ndarray, np.ndarray]:
    """Centres, and labels from 0. It starts from given centres, or from so many by k-means++."""
    from scipy.cluster.vq import kmeans2

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # A cluster may well end empty.
        minit = "++" if isinstance(start, int) else "matrix"
        return kmeans2(rows, start, steps, minit=minit, check_finite=False, rng=seed)


def cluster_rows(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The best of a few seeded k-means runs on a sample, settled on all rows.

    Returns:
        The centres of the clusters that are not empty, and labels from 0 in order of appearance.
    """
    size = min(len(rows), _SAMPLE_PER_CLUSTER * count)
    sample = rows[np.random.default_rng(0).choice(len(rows), size, replace=False)]
    runs = (kmeans(sample, count, seed) for seed in range(_KMEANS_STARTS))
    start, _ = min(runs, key=lambda run: ((sample - run[0][run[1]]) ** 2).sum())
    centres, labels = kmeans(rows, start, steps=_SETTLING_STEPS)
    return centres[order_of_appearance(labels)], in_order_of_appearance(labels)


def order_of_appearance(labels: np.ndarray) -> np.ndarray:
    """The labels in use, by where each first occurs."""
    first = np.full(int(labels.max()) + 1, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return first.argsort()[: np.count_nonzero(first < len(labels))]


def in_order_of_appearance(labels: np.ndarray) -> np.ndarray:
    """Number the labels again, from 0."""
    order = order_of_appearance(labels)
    numbers = np.zeros(order.max() + 1, np.intp)
    numbers[order] = np.arange(len(order))
    return numbers.take(labels)
