"""From eigenvectors to labels: renormalizing, and clustering the rows."""

import numpy as np

_KMEANS_STEPS = 50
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


def kmeans(rows: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, float]:
    """Lloyd's iteration from given centres. Returns labels from 0, and the squared error.

    scipy.cluster takes longer to import than this takes to run.
    """
    labels = np.full(len(rows), -1)
    centres = centres.copy()
    for _ in range(_KMEANS_STEPS):
        distances = (centres**2).sum(axis=1) - 2 * rows @ centres.T
        previous, labels = labels, distances.argmin(axis=1)
        if np.array_equal(labels, previous):
            break
        sizes = np.bincount(labels, minlength=len(centres))
        sums = np.stack([np.bincount(labels, column, len(centres)) for column in rows.T], axis=1)
        centres[sizes > 0] = sums[sizes > 0] / sizes[sizes > 0, None]
    return labels, float(((rows - centres[labels]) ** 2).sum())


def cluster_rows(rows: np.ndarray, count: int) -> np.ndarray:
    """The best of a few seeded k-means++ runs. Labels count from 0."""
    random = np.random.default_rng(0)
    runs = [kmeans(rows, _spread_centres(rows, count, random)) for _ in range(_KMEANS_STARTS)]
    return in_order_of_appearance(min(runs, key=lambda run: run[1])[0])


def in_order_of_appearance(labels: np.ndarray) -> np.ndarray:
    """Number the labels again, from 0."""
    _, first, compact = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[compact]


def _spread_centres(rows: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    chosen = [int(random.integers(len(rows)))]
    distances = np.full(len(rows), np.inf)
    for _ in range(count - 1):
        offsets = rows - rows[chosen[-1]]
        distances = np.minimum(distances, np.einsum("ij,ij->i", offsets, offsets) + _TINY)
        chosen.append(int(random.choice(len(rows), p=distances / distances.sum())))
    return rows[chosen]
