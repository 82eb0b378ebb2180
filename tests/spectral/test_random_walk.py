"""Clustering without marks, against the statements of Meila and Shi."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse

from segment import InputError, cluster_graph
from segment.spectral.partition import Settings
from segment.spectral.random_walk import split_by_walk, walk_pencil
from tests.spectral.graphs import communities, lattice
from tests.spectral.reference import cosine, laplacian


def transitions(weights):
    dense = weights.toarray()
    return dense / dense.sum(axis=1, keepdims=True)


def block_stochastic(sizes):
    """Uneven weights, whose walk enters each block with a chance set by the block it is in."""
    random = np.random.default_rng(0)
    truth = np.repeat(np.arange(len(sizes)) + 1, sizes)
    between = random.uniform(0.02, 0.2, (len(sizes),) * 2)
    between = between + between.T + np.eye(len(sizes))
    activity = random.uniform(0.2, 1, len(truth))
    weights = np.outer(activity, activity) * between[np.ix_(truth - 1, truth - 1)]
    return sparse.csr_array(weights), truth


def test_the_pencil_is_that_of_a_walk_whose_rows_sum_to_one():
    weights = lattice(10, 2)[0]
    pencil, identity = walk_pencil(weights), np.eye(100)
    walk = identity - pencil.together(identity) / pencil.apart.diagonal[:, None]
    assert_allclose(walk.sum(axis=1), 1)
    assert_allclose(walk, transitions(weights), atol=1e-14)


@pytest.mark.parametrize(
    ("side", "count", "scale"),
    [(4, 2, 1), (16, 2, 1e-6), (16, 3, 1e4), (16, 4, 1), (16, 5, 1e-6), (34, 4, 1)],
)
def test_eigenpairs_match_a_dense_solve(side, count, scale):
    weights = lattice(side, count)[0] * scale
    dense = weights.toarray()
    degrees = np.diag(dense.sum(axis=1))
    values, vectors = linalg.eigh(laplacian(dense), degrees, subset_by_index=(1, count - 1))
    result = cluster_graph(weights, segments=count)
    assert_allclose(result.eigenvalues, values, rtol=1e-5)
    assert cosine(result.indicator, vectors[:, 0]) > 0.99999
    stepped = transitions(weights) @ result.indicator
    largest = abs(stepped).max()
    assert_allclose(stepped, (1 - values[0]) * result.indicator, atol=1e-4 * largest)
    assert result.iterations <= 30


@pytest.mark.parametrize("sizes", [(30, 50), (40, 25, 60), (30, 20, 45, 25, 35)])
def test_block_stochastic_graphs_give_piecewise_constant_vectors_and_their_blocks(sizes):
    weights, truth = block_stochastic(sizes)
    vectors = split_by_walk(weights, len(sizes), Settings(1e-8)).pairs.vectors
    for label in np.unique(truth):
        assert (np.ptp(vectors[truth == label], axis=0) < 1e-5 * np.ptp(vectors, axis=0)).all()
    assert_array_equal(cluster_graph(weights, segments=len(sizes)).labels, truth)


def test_random_communities_are_recovered():
    weights, truth = communities([300, 500, 200, 400], 0.1, 0.003)
    assert_array_equal(cluster_graph(weights, segments=4).labels, truth)


def test_the_normalized_cut_is_the_sum_of_the_two_leaving_probabilities():
    weights = communities([40, 70], 0.4, 0.05)[0]
    result = cluster_graph(weights, segments=2)
    walk, stationary = transitions(weights), weights.sum(axis=1) / weights.sum()
    leaving = [
        stationary[side] @ walk[side][:, ~side].sum(axis=1) / stationary[side].sum()
        for side in (result.labels == 1, result.labels == 2)
    ]
    assert result.normalized_cut == pytest.approx(sum(leaving))
    assert result.normalized_cut >= result.eigenvalues[0] > 0  # λ is the cut's relaxation.


@pytest.mark.parametrize("side", [3, 25])
def test_disconnected_pieces_become_the_segments(side):
    weights = sparse.block_diag([lattice(side, 1, seed)[0] for seed in range(3)])
    result = cluster_graph(weights, segments=3)
    assert_array_equal(result.labels, np.repeat([1, 2, 3], side * side))
    assert result.normalized_cut == 0


def test_more_pieces_than_segments_are_grouped_whole():
    weights = sparse.block_diag([lattice(8, 1, seed)[0] for seed in range(5)])
    result = cluster_graph(weights, segments=2)
    assert set(result.labels) == {1, 2}
    assert result.normalized_cut == 0


def test_as_many_segments_as_vertices_but_no_more():
    weights = lattice(2, 1)[0]
    assert_array_equal(cluster_graph(weights, segments=4).labels, [1, 2, 3, 4])
    with pytest.raises(InputError, match="fewer"):
        cluster_graph(weights, segments=5)
