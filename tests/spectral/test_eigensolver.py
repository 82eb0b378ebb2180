"""Eigenpairs against dense and direct solves, and what they cost."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.linalg import lobpcg

from segment import ConvergenceError, cluster_graph, segment_image
from segment.spectral import eigensolver, fastge, preconditioner
from tests.scenes import peak_bytes, sample
from tests.spectral.graphs import communities, lattice, some_marks
from tests.spectral.reference import DirectSolver, cosine, dense_pencil, finite_eigenpairs


def assert_matches_dense(weights, marks, **options):
    result = cluster_graph(weights, marks, **options)
    values, vectors = finite_eigenpairs(*dense_pencil(weights, marks), marks.max() - 1)
    assert_allclose(result.eigenvalues, values, rtol=1e-3)
    assert cosine(result.indicator, vectors[:, 0]) > 0.999
    return result


@pytest.mark.parametrize("scale", [1e-6, 1, 1e4])
@pytest.mark.parametrize("each", [1, 2, 40])
@pytest.mark.parametrize("count", [2, 3, 5])
def test_the_smallest_eigenpairs_match_a_dense_solve(count, each, scale):
    weights, truth = lattice(16, count)
    assert_matches_dense(weights * scale, some_marks(truth, each))


@pytest.mark.parametrize(("count", "each", "scale"), [(2, 2, 1e4), (4, 150, 1e-6)])
def test_they_match_on_a_graph_large_enough_for_multigrid(monkeypatch, count, each, scale):
    monkeypatch.setattr(preconditioner, "_WIDEST", 0)
    weights, truth = lattice(34, count)
    assert assert_matches_dense(weights * scale, some_marks(truth, each)).iterations <= 40


def test_they_match_on_a_crowded_graph():
    weights, truth = communities([400, 300, 400], 0.06, 0.004)
    assert assert_matches_dense(weights, some_marks(truth, 10)).iterations <= 40


@pytest.mark.parametrize("side", [3, 5, 6])
def test_they_match_on_graphs_too_small_for_lobpcg(side):
    weights, truth = lattice(side, 3)
    assert_matches_dense(weights, some_marks(truth, 2))


@pytest.mark.parametrize("mu", [1e-7, 1e-3, 0.1])
def test_a_given_mu_is_used_and_leaves_the_eigenvalues(mu):
    weights, truth = lattice(16, 3)
    assert assert_matches_dense(weights, some_marks(truth, 5), mu=mu).solves[0].mu == mu


def test_the_result_has_every_eigenvector():
    weights, truth = lattice(12, 12)
    marks = some_marks(truth, 2)
    result = cluster_graph(weights, marks)
    together, apart = dense_pencil(weights, marks)
    assert result.eigenvectors.shape == (11, 144)
    assert_array_equal(result.eigenvectors[0], result.indicator)
    for value, vector in zip(result.eigenvalues, result.eigenvectors, strict=True):
        assert_allclose(together @ vector, value * apart @ vector, atol=1e-4 * abs(vector).max())


def test_mu_follows_the_scale_of_the_weights():
    weights, truth = lattice(16, 2)
    for scale in (1e-6, 1e-3, 1):
        result = cluster_graph(weights * scale, some_marks(truth, 5))
        assert 0.1 < result.solves[0].mu / result.eigenvalues[0] < 100


@pytest.mark.parametrize(
    ("name", "method", "step"),
    [
        ("coffee", "color", 1),
        ("camera", "color", 1),
        ("coffee", "paper", 10),
    ],
)
def test_a_photos_labels_match_a_direct_solve_of_the_same_pencils(monkeypatch, name, method, step):
    photo, marks = sample(name, step)
    found = segment_image(photo, marks, method=method)
    monkeypatch.setattr(fastge, "Eigensolver", DirectSolver)
    direct = segment_image(photo, marks, method=method)
    assert direct.residuals.max() == 0 < found.residuals.max()
    assert np.mean(found.labels != direct.labels) < 0.001


@pytest.mark.parametrize("side", [50, 250])
def test_iterations_do_not_grow_with_the_graph(side):
    weights, truth = lattice(side, 3)
    result = cluster_graph(weights, some_marks(truth, 20))
    assert result.solves[0].iterations <= 20
    assert result.residuals.max() <= 1e-5
    assert_array_equal(result.labels, truth)


def test_a_hundred_thousand_marks_cost_no_more_than_a_hundred():
    weights, truth = lattice(330, 2)
    few, few_bytes = peak_bytes(cluster_graph, weights, some_marks(truth, 50))
    many, many_bytes = peak_bytes(cluster_graph, weights, some_marks(truth, 50_000))
    assert many.solves[0].iterations <= few.solves[0].iterations <= 20
    assert many_bytes < 1.2 * few_bytes


def test_a_tolerance_below_rounding_raises():
    weights, truth = lattice(12, 2)
    with pytest.raises(ConvergenceError, match="--tol"):
        cluster_graph(weights, some_marks(truth, 5), tol=1e-30)


@pytest.mark.parametrize("factor", [1, np.nan])
def test_a_lobpcg_that_returns_its_start_or_nan_is_not_believed(monkeypatch, factor):
    monkeypatch.setattr(eigensolver, "lobpcg", lambda _, start, **__: (None, start * factor))
    weights, truth = lattice(16, 2)
    assert assert_matches_dense(weights, some_marks(truth, 5)).residuals.max() <= 1e-5
    monkeypatch.setattr(fastge, "preconditioner", lambda _: np.copy)  # Now nothing gets there.
    with pytest.raises(ConvergenceError):
        cluster_graph(weights, some_marks(truth, 5))
    with pytest.raises(ConvergenceError):
        segment_image(*sample("coffee", 6))


def test_a_mu_far_above_the_gap_still_gives_the_right_labels():
    photo, marks = sample("coffee", 6)
    wanted = segment_image(photo, marks, method="paper")
    found = segment_image(photo, marks, method="paper", mu=1e6 * wanted.eigenvalues[0])
    assert np.mean(found.labels != wanted.labels) < 0.001


def test_a_run_that_returns_its_start_is_not_repeated_unchanged(monkeypatch):
    """LOBPCG does so when it meets its own tolerance without lowering the mean residual."""
    limits = []

    def stubborn(operator, start, *, tol, **options):
        limits.append(tol)
        if tol > 0.9 * limits[0]:
            return None, start
        return lobpcg(operator, start, tol=tol, **options)

    monkeypatch.setattr("segment.spectral.eigensolver.lobpcg", stubborn)
    path = np.eye(200, k=1) + np.eye(200, k=-1)
    labels = cluster_graph(path, segments=2).labels
    assert labels.tolist() == [1] * 100 + [2] * 100
