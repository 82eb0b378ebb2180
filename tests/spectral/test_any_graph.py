"""`cluster_graph` on awkward graphs: extreme weights, outliers, crumbs and many components."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from segment import cluster_graph
from segment.spectral import multigrid, preconditioner
from tests.spectral.graphs import awkward, blobs, communities, lattice, some_marks
from tests.spectral.reference import dense_pencil, laplacian

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=range(56))
def seed(request, monkeypatch):
    """Every other graph goes through multigrid, small as it is."""
    if request.param % 2:
        monkeypatch.setattr(preconditioner, "_WIDEST", 0)
        monkeypatch.setitem(multigrid._CYCLE, "max_coarse", 20)
    return request.param


def agreement(labels, truth):
    """The share of vertices that have their cluster's commonest label, if those all differ."""
    counts = np.array([np.bincount(labels[truth == t], minlength=99) for t in np.unique(truth)])
    return counts.max(axis=1).sum() / len(truth) * (len(set(counts.argmax(axis=1))) == len(counts))


def test_without_marks_any_graph_gets_the_dense_solvers_eigenvalues(seed):
    weights, truth = awkward(seed)
    count = min(len(truth), 2 + seed % 5)
    result = cluster_graph(weights, segments=count)
    kept = result.labels > 0
    assert set(result.labels[kept]) == set(range(1, count + 1))
    assert kept.all() or "label 0" in result.notes[0]
    assert_allclose(result.probabilities.sum(axis=0), kept, atol=1e-5)

    dense = weights.toarray()[kept][:, kept]
    roots = np.sqrt(np.where(dense.any(axis=1), dense.sum(axis=1), 1))
    wanted = linalg.eigvalsh(laplacian(dense) / roots / roots[:, None])[1:count]
    if any("merged" in note for note in result.notes):  # Merging can only raise them.
        assert (result.eigenvalues >= 0.999 * wanted - 1e-6).all()
    else:
        assert_allclose(result.eigenvalues, wanted, rtol=1e-3, atol=1e-6)


def test_with_marks_any_graph_gets_the_dense_solvers_eigenvalues(seed):
    weights, truth = awkward(seed)
    marks = some_marks(truth, min(1 + seed % 4, *np.bincount(truth)[1:]), seed)
    result = cluster_graph(weights, marks)
    components = connected_components(weights > 0)[1]
    kept = np.isin(components, components[marks > 0])
    assert_array_equal(result.labels > 0, kept)
    assert_array_equal(result.labels[marks > 0], marks[marks > 0])
    assert np.isfinite(result.indicator).all() and (result.eigenvalues >= 0).all()

    degrees = weights.sum(axis=1)[kept]
    if not result.notes and 1e-4 < degrees.min() <= degrees.max() < 1e4:  # Or the dense one fails.
        together, apart = (side[1:, 1:] for side in dense_pencil(weights, marks))
        mu = (np.trace(together) + degrees.sum()) / np.trace(apart)
        together += mu * apart + 1e-12 * np.diag(np.diag(together))
        wanted = 1 / linalg.eigvalsh(apart, together)[::-1][: marks.max() - 1] - mu
        assert_allclose(result.eigenvalues, wanted, rtol=1e-3, atol=1e-7 * mu)


@pytest.mark.parametrize("width", [1, 0.35])
@pytest.mark.parametrize("draw", range(2))
def test_blobs_with_gaussian_weights_are_found_despite_their_outliers(width, draw):
    weights, truth = blobs(2000, width, draw, spacing=6)
    assert agreement(cluster_graph(weights, segments=4).labels, truth) > 0.98
    assert np.mean(cluster_graph(weights, some_marks(truth, 5, draw)).labels == truth) > 0.98


def test_isolated_vertices_take_no_segment_and_are_noted():
    weights, truth = communities([150] * 3, 0.15, 0.002)
    result = cluster_graph(sparse.block_diag([weights, np.zeros((5, 5))]), segments=3)
    assert_array_equal(result.labels, np.pad(truth, (0, 5)))
    assert result.notes == (
        "5 vertices lie in components too small for a segment, and got label 0.",
    )


@pytest.mark.parametrize("tie", [1e-2, 1e-12, 1e-300])
def test_a_nearly_cut_off_pair_follows_its_strongest_tie(tie):
    weights, truth = lattice(20, 2)
    weights.data[weights.data < 0.1] *= 10
    whole = linalg.block_diag(weights.toarray(), [[0, 9], [9, 0]])
    whole[[400, 399], [399, 400]], whole[[401, 0], [0, 401]] = tie, tie / 100
    for request in {"segments": 2}, {"marks": np.pad(some_marks(truth, 30), (0, 2))}:
        assert_array_equal(cluster_graph(whole, **request).labels, [*truth, 2, 2])
    assert "2 vertices are nearly cut off" in cluster_graph(whole, segments=2).notes[0]


@pytest.mark.parametrize("scale", [1e-300, 1e-30, 1e30, 1e300])
def test_the_unit_of_the_weights_leaves_the_labels(scale):
    weights, truth = lattice(12, 3)
    assert_array_equal(cluster_graph(weights * scale, some_marks(truth, 4)).labels, truth)
    assert_array_equal(cluster_graph(weights * scale, segments=3).labels, truth)


def test_an_outlier_of_any_faintness_scales_the_eigenvalues_as_the_pencil_says():
    """Once the must-links are rigid, λ goes as 1/c, which goes as the smallest degree."""
    weights, truth = lattice(10, 2)
    marks, whole = np.append(some_marks(truth, 3), 0), linalg.block_diag(weights.toarray(), 0)
    ratios = []
    for tie in 1e-5, 1e-40, 1e-250:
        whole[0, 100] = whole[100, 0] = tie
        ratios.append(cluster_graph(whole, marks).eigenvalues[0] / tie)
    assert_allclose(ratios, ratios[0], rtol=1e-3)


def random_communities(size):
    truth, random = np.arange(size) % 3, np.random.default_rng(0)
    sources, anyone = np.arange(size).repeat(6), random.integers(size, size=6 * size)
    targets = np.where(random.random(6 * size) < 0.9, anyone // 3 * 3 + truth[sources], anyone)
    graph = sparse.csr_array((np.ones(6 * size), (sources, targets)))
    return graph + graph.T, truth


@pytest.mark.parametrize("make", [random_communities, lambda size: blobs(size, 9, spacing=5)])
def test_a_large_graphs_labels_come_from_estimates_and_its_eigenvalues_converge(make):
    weights, truth = make(21_000)
    count = len(set(truth))
    result = pickle.loads(pickle.dumps(cluster_graph(weights, segments=count)))
    assert result.solves[-1].stage == "estimate"
    assert agreement(result.labels, truth) > 0.98
    shrink = sparse.diags_array(weights.sum(axis=1) ** -0.5)
    wanted = 1 - eigsh(shrink @ weights @ shrink, count, which="LA", tol=1e-7)[0][::-1][1:]
    assert_allclose(result.eigenvalues, wanted, rtol=1e-4)
