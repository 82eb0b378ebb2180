"""The low-rank operators against matrices built pair by pair."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg

from segment.spectral.constraints import constrained_pencil
from segment.spectral.eigensolver import Regularized
from tests.spectral.graphs import lattice, some_marks
from tests.spectral.reference import dense_pencil, finite_eigenpairs

IDENTITY = np.eye(144)


def problem(count, each=4):
    weights, truth = lattice(12, count)
    return weights, some_marks(truth, each)


@pytest.mark.parametrize("each", [1, 20])
@pytest.mark.parametrize("count", [2, 3, 5])
def test_the_operators_equal_the_pairwise_laplacians(count, each):
    weights, marks = problem(count, each)
    pencil = constrained_pencil(weights, marks)
    together, apart = dense_pencil(weights, marks)
    assert_allclose(pencil.together(IDENTITY), together, atol=1e-11)
    assert_allclose(pencil.apart @ IDENTITY, apart, atol=1e-11)


@pytest.mark.parametrize("soft", [False, True])
@pytest.mark.parametrize("mu", [1e-6, 1e-3, 10])
def test_m_is_positive_definite_though_the_pencil_is_singular(mu, soft):
    links = 1e-3 * np.random.default_rng(0).random((3, 144)) if soft else None
    pencil = constrained_pencil(*problem(3), links)
    constant = np.ones((144, 1))
    assert_allclose(pencil.together(constant), 0, atol=1e-9)
    assert_allclose(pencil.apart @ constant, 0, atol=1e-9)
    m = Regularized(pencil, mu).m(IDENTITY)
    assert_allclose(m, m.T, atol=1e-9)
    assert linalg.eigvalsh(m)[0] > 1e-4


@pytest.mark.parametrize("mu", [1e-6, 1e-3, 10])
@pytest.mark.parametrize("count", [2, 4])
def test_sigma_is_minus_one_over_lambda_plus_mu_and_otherwise_zero(count, mu):
    weights, marks = problem(count)
    finite = np.count_nonzero(marks) - 1
    lambdas = finite_eigenpairs(*dense_pencil(weights, marks), finite)[0]
    regularized = Regularized(constrained_pencil(weights, marks), mu)
    sigmas = linalg.eigvalsh(regularized.k(IDENTITY), regularized.m(IDENTITY))
    assert_allclose(sigmas[:finite], -1 / (lambdas + mu), rtol=1e-7)
    assert_allclose(sigmas[finite:], 0, atol=1e-9)
