"""Slow, plain solvers that the real one is checked against."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu

from segment.spectral.eigensolver import Eigenpairs


def laplacian(weights):
    return np.diag(weights.sum(axis=1)) - weights


def dense_pencil(weights, marks):
    """L_G and L_H, from the weight of every pair of vertices."""
    data = weights.toarray()
    degrees = data.sum(axis=1)
    pairs = np.outer(degrees, degrees) / (degrees.min() * degrees.max())
    pairs *= np.outer(marks > 0, marks > 0)
    same = marks[:, None] == marks
    must, cannot = pairs * same, pairs * ~same
    reach = cannot.sum(axis=1)
    demand = np.outer(reach, reach) / (len(marks) * reach.sum())
    return laplacian(data) + laplacian(must), laplacian(cannot) + laplacian(demand)


def finite_eigenpairs(together, apart, count):
    """The smallest λ of L_G x = λ L_H x, and vectors of mean 0.

    Fixing x[0] = 0 removes the constant vector, so this needs no regularising.
    """
    inverses, vectors = linalg.eigh(apart[1:, 1:], together[1:, 1:])
    vectors = np.vstack([np.zeros(count), vectors[:, ::-1][:, :count]])
    return 1 / inverses[::-1][:count], vectors - vectors.mean(axis=0)


def cosine(first, second):
    return abs(first @ second) / np.linalg.norm(first) / np.linalg.norm(second)


class DirectSolver:
    """Stands in for `Eigensolver`: inverse iteration on a sparse LU, with no multigrid."""

    def __init__(self, pencil, *_):
        self.pencil = pencil

    def smallest(self, start, *_):
        count = start.shape[1]
        values, block = self._ritz(start)
        mu = values[-1]
        solve = self._inverse(mu)
        for _ in range(200):
            previous = values
            values, block = self._ritz(solve(self.pencil.apart @ block))
            if np.allclose(values, previous, rtol=0, atol=1e-8 * mu):
                return Eigenpairs(values, block, np.zeros(count), 0, mu)
        raise AssertionError("The reference did not converge.")

    def _ritz(self, block):
        block = block - block.mean(axis=0)
        sides = self.pencil.together(block), self.pencil.apart @ block
        values, rotation = linalg.eigh(*(block.T @ side for side in sides))
        return values, block @ rotation

    def _inverse(self, mu):
        """Of L_G + μ L_H by Woodbury's identity, with one vertex tied to the ground."""
        must, apart = self.pencil.must_link, self.pencil.apart
        diagonal = mu * apart.diagonal
        diagonal[0] += self.pencil.sparse_part.diagonal()[0]
        matrix = (self.pencil.sparse_part + sparse.diags_array(diagonal)).tocsc()
        factor = splu(matrix, "NATURAL", diag_pivot_thresh=0)  # Pixels in order are banded.
        rows = np.vstack([sparse.csr_array(side.factors).toarray() for side in (must, apart)])
        weighted = linalg.block_diag(must.core, mu * apart.core) @ rows
        spread = factor.solve(rows.T)
        small = np.eye(len(rows)) - weighted @ spread

        def solve(block):
            first = factor.solve(block)
            return first + spread @ np.linalg.solve(small, weighted @ first)

        return solve
