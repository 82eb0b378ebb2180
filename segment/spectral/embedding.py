"""From eigenvectors to labels: renormalizing, and clustering the rows."""

import warnings

import numpy as np

_KMEANS_STEPS = 20
_KMEANS_STARTS = 5
_TINY = 1e-300


def unit_rows(block: np.ndarray) -> np.ndarray:
    return block / np.sqrt(np.einsum("ij,ij->i", block, block) + _TINY)[:, None]


def renormalize(vectors: np.ndarray) -> np.ndarray:
    """The paper's rule: scale each column to unit length, then each row."""
    return unit_rows(vectors / (np.linalg.norm(vectors, axis=0) + _TINY))


def renormalize_about(vectors: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Renormalize with the columns measured on the k segments' centres, not on all vertices.

    The k − 1 vectors and the constant are made orthonormal over the centres, which keeps the
    first column's direction and turns the centres into k perpendicular unit vectors. A row's
    products with those are its memberships of the segments, and they sum to 1.

    Returns:
        The first column of the unit rows, (n,), and the memberships, (k, n).
    """
    count, middle = len(centres), centres.mean(axis=0)
    axes, triangle = np.linalg.qr(centres - middle)
    signs = np.where(np.diag(triangle) < 0, -1.0, 1.0)
    columns = np.linalg.pinv(triangle * signs[:, None]).T @ (vectors - middle).T
    memberships = (axes * signs) @ columns + 1 / count
    lengths = np.sqrt(np.einsum("ij,ij->j", columns, columns) + 1 / count)
    return (columns[0] / lengths / np.abs(axes[:, 0]).max()).clip(-1, 1), memberships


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
