"""Seeded graphs with known clusters."""

import numpy as np
from scipy import sparse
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
