"""Seeded graphs with known clusters."""

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist


def lattice(side, count, seed=0):
    """A square grid with uneven weights, in `count` weakly joined stripes, and their labels."""
    index = np.arange(side * side).reshape(side, side)
    truth = index.ravel() % side * count // side + 1
    first = np.concatenate([index[:, :-1].ravel(), index[:-1].ravel()])
    second = np.concatenate([index[:, 1:].ravel(), index[1:].ravel()])
    weights = np.random.default_rng(seed).uniform(0.2, 1, len(first))
    weights[truth[first] != truth[second]] *= 0.01
    upper = sparse.csr_array((weights, (first, second)), shape=(side * side,) * 2)
    return upper + upper.T, truth


def communities(sizes, within, between, seed=0):
    """A random graph with these chances of an edge, and each vertex's community."""
    truth = np.repeat(np.arange(len(sizes)) + 1, sizes)
    chances = np.where(truth[:, None] == truth, within, between)
    upper = np.triu(np.random.default_rng(seed).random(chances.shape) < chances, 1)
    return sparse.csr_array(upper + upper.T, dtype=float), truth


def three_blocks(seed):
    """The paper's Figure 2: three blocks of 100 random points in a row."""
    block = np.repeat(np.arange(3), 100)
    points = np.random.default_rng(seed).random((300, 2))
    points[:, 0] += 1.25 * block
    weights = np.exp(-cdist(points, points, "sqeuclidean") / (2 * 0.15**2))
    np.fill_diagonal(weights, 0)
    return sparse.csr_array(weights), block


def some_marks(truth, each, seed=0):
    """Mark `each` random vertices of every cluster."""
    random, marks = np.random.default_rng(seed), np.zeros_like(truth)
    for label in np.unique(truth):
        marks[random.choice(np.flatnonzero(truth == label), each, replace=False)] = label
    return marks


def blobs(size, width, seed=0, spacing=7):
    """Four Gaussian blobs with 10 neighbours a point. σ is `width` times the median distance."""
    truth = np.arange(size) % 4
    corners = spacing * np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    points = corners[truth] + np.random.default_rng(seed).standard_normal((size, 2))
    distances, nearest = (part[:, 1:].ravel() for part in KDTree(points).query(points, 11))
    weights = np.exp(-0.5 * (distances / (width * np.median(distances))) ** 2)
    graph = sparse.csr_array((weights, (np.arange(size).repeat(10), nearest)), (size, size))
    return graph.maximum(graph.T), truth + 1


def awkward(seed):
    """A graph of one of many shapes, spoilt in up to three ways, and groups to put marks in."""
    random = np.random.default_rng(seed)
    side, count = random.choice([2, 4, 9, 16]), random.integers(2, 5)
    size = side * side
    groups = np.arange(size) * count // size + 1
    path, star = np.eye(size, k=1), np.outer(np.arange(size) == 0, np.arange(size) > 0)
    points = random.standard_normal((size, 2)) + 5 * groups[:, None]
    shapes = (
        lambda: lattice(side, min(side, count), seed),
        lambda: communities(np.bincount(groups)[1:], 0.3, random.choice([0, 0.01]), seed),
        lambda: communities([size // 2] * 2, *[random.choice([0, 1, 2, 4, size]) / size] * 2, seed),
        lambda: blobs(max(size, 12), random.choice([0.1, 0.35, 1]), seed),
        lambda: (
            np.exp(-cdist(points, points, "sqeuclidean") * 10 ** random.uniform(-1, 3)),
            groups,
        ),
        lambda: (path + path.T, groups),
        lambda: (1.0 * (star + star.T), groups),
    )
    weights, truth = shapes[seed % len(shapes)]()
    weights = sparse.csr_array(weights).toarray()
    for way in random.choice(6, random.integers(4), replace=False):
        weights = _spoilt(weights, way, random)
    return sparse.csr_array(weights), np.pad(truth, (0, len(weights) - len(truth)), "edge")


def _spoilt(weights, way, random):
    size, orders = len(weights), random.choice([2, 6, 12, 40, 140])
    if way == 0:  # Each edge on a scale of its own.
        powers = np.triu(random.uniform(-orders, 0, weights.shape))
        return weights * 10 ** (powers + powers.T)
    if way in (1, 2):  # Outliers, or half of the graph on another scale.
        chosen = random.random(size) < 0.1 if way == 1 else np.arange(size) < size // 2
        factors = np.where(chosen, 10.0**-orders, 1)
        return weights * np.outer(factors, factors)
    if way == 3:  # Isolated vertices and pairs.
        return block_diag(weights, np.zeros((3, 3)), *[[[0, 1], [1, 0]]] * random.integers(9))
    if way == 4:
        return weights + np.eye(size)
    return weights * 10.0 ** (2 * orders * random.choice([-1, 1]))
