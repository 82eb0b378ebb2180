"""The labels that `cluster_graph` gives, and what it refuses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from segment import InputError, cluster_graph
from tests.spectral.graphs import communities, lattice, some_marks, three_blocks


@pytest.mark.parametrize("seed", range(5))
def test_the_papers_three_blocks_split_into_outer_and_middle(seed):
    weights, block = three_blocks(seed)
    marks = np.zeros(300, int)
    marks[[0, 200]], marks[[100, 101]] = 1, 2
    assert_array_equal(cluster_graph(weights, marks).labels, np.where(block == 1, 2, 1))


@pytest.mark.parametrize("each", [1, 3, 50])
@pytest.mark.parametrize("sizes", [(100, 100), (300, 60), (80, 200, 120, 60)])
def test_communities_are_recovered_from_few_or_many_marks(sizes, each):
    weights, truth = communities(sizes, 0.3, 0.005)
    assert np.mean(cluster_graph(weights, some_marks(truth, each)).labels == truth) > 0.99


def test_a_label_is_not_split_where_the_papers_must_links_are_weak():
    """With heavy weights they are, and the first vector parts the two halves of label 1."""
    weights, truth = communities([60, 60, 60], 0.4, 0.02)
    apart = (truth[:, None] == 1) != (truth == 1)
    weights = 1e3 * weights.toarray() * np.where(apart, 0.01, 1)
    labels = np.where(truth == 3, 2, 1)
    result = cluster_graph(weights, (some_marks(truth, 4) > 0) * labels)
    assert abs(np.corrcoef(result.indicator, truth == 1)[0, 1]) > 0.95
    assert_array_equal(result.labels, labels)


def test_labels_are_the_marks_own_values_and_the_lowest_is_high():
    weights, truth = lattice(12, 2)
    names = np.array([0, 10**12, 7])
    result = cluster_graph(weights, names[some_marks(truth, 3)])
    assert_array_equal(result.labels, names[truth])
    assert result.indicator[truth == 2].min() > result.indicator[truth == 1].max()


@pytest.mark.parametrize("side", [2, 25])
def test_each_disconnected_piece_follows_its_own_mark(side):
    weights = sparse.block_diag([lattice(side, 1, seed)[0] for seed in range(4)])
    marks = np.zeros(4 * side * side, int)
    marks[:: side * side] = 2, 1, 3, 1
    result = cluster_graph(weights, marks)
    assert_array_equal(result.labels, np.repeat([2, 1, 3, 1], side * side))
    assert_allclose(result.eigenvalues, 0, atol=1e-9)


def test_vertices_with_no_path_to_a_mark_get_no_label_and_a_note():
    weights, truth = lattice(10, 2)
    whole = sparse.block_diag([weights, lattice(3, 1)[0], [[0]]])
    result = cluster_graph(whole, np.pad(some_marks(truth, 3), (0, 10)))
    assert_array_equal(result.labels, np.pad(truth, (0, 10)))
    assert "10 vertices" in result.notes[0]


def test_a_stored_zero_is_no_path():
    weights, truth = lattice(10, 2)
    edges = weights.tocoo()
    places = np.append(edges.row, [0, 100]), np.append(edges.col, [100, 0])
    whole = sparse.csr_array((np.append(edges.data, [0, 0]), places))
    assert_array_equal(cluster_graph(whole, np.append(some_marks(truth, 3), 0)).labels, [*truth, 0])


@pytest.mark.parametrize("label", [1, 3])
def test_a_marked_isolated_vertex_keeps_its_label_and_harms_nothing(label):
    weights, truth = lattice(10, 2)
    marks = np.append(some_marks(truth, 3), label)
    labels = cluster_graph(sparse.block_diag([weights, [[0]]]), marks).labels
    assert_array_equal(labels, [*truth, label])


def test_a_graph_without_edges_returns_its_marks():
    assert_array_equal(cluster_graph(np.zeros((4, 4)), [1, 0, 2, 2]).labels, [1, 0, 2, 2])


def test_a_fully_marked_graph_returns_its_marks():
    marks = np.random.default_rng(0).integers(1, 4, 400)
    assert_array_equal(cluster_graph(lattice(20, 2)[0], marks).labels, marks)


def test_a_long_chain_is_cut_at_its_weak_link():
    links = np.ones(4999)
    links[2999] = 1e-6
    marks = np.zeros(5000, int)
    marks[[0, -1]] = 1, 2
    labels = cluster_graph(sparse.diags_array([links, links], offsets=[1, -1]), marks).labels
    assert_array_equal(labels, np.repeat([1, 2], [3000, 2000]))


@pytest.mark.parametrize("kind", [bool, np.uint8, np.float32])
@pytest.mark.parametrize("form", [np.asarray, sparse.coo_matrix, sparse.csc_array])
def test_any_storage_of_the_weights_works(form, kind):
    weights, truth = communities([30, 40], 0.5, 0.01)
    stored = form(weights.toarray().astype(kind))
    assert_array_equal(cluster_graph(stored, some_marks(truth, 4)).labels, truth)


def test_the_same_graph_gives_the_same_bytes():
    weights, truth = lattice(40, 3)
    for request in ({"marks": some_marks(truth, 4)}, {"segments": 3}):
        first, second = (cluster_graph(weights, **request) for _ in range(2))
        assert first.indicator.tobytes() == second.indicator.tobytes()
        assert_array_equal(first.labels, second.labels)


@pytest.mark.parametrize(
    ("weights", "marks", "words"),
    [
        (np.ones((2, 3)), [1, 2], "square"),
        ([[0, 1], [2, 0]], [1, 2], "symmetric"),
        ([[0, -1], [-1, 0]], [1, 2], "negative"),
        ([[0, np.nan], [np.nan, 0]], [1, 2], "finite"),
        (np.ones((2, 2)), [1, 2, 0], "shape"),
        (np.ones((2, 2)), [1, 1], "at least 2"),
        (np.ones((2, 2)), None, "marks.*segments"),
    ],
)
def test_unusable_input_is_refused(weights, marks, words):
    with pytest.raises(InputError, match=words):
        cluster_graph(weights, marks)
