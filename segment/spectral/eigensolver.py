"""The smallest eigenpairs of a singular pencil, by regularising it and running LOBPCG."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import lobpcg

from segment.errors import ConvergenceError
from segment.spectral.pencil import Pencil
from segment.spectral.preconditioner import Operator
from segment.spectral.ritz import RitzPairs, ritz_pairs

_RUNS, _ITERATIONS_PER_RUN, _STRICTER = 12, 100, 2
_ROUGH_ITERATIONS, _ROUGH_LIMIT = 40, 1e-3
_BREAKDOWN = np.linalg.LinAlgError, ValueError  # How LOBPCG and eigh report one.


@dataclass(frozen=True)
class Eigenpairs:
    """Eigenvalues λ, ascending, and their vectors: (n, r), each with xᵀL_H x = 1."""

    values: np.ndarray
    vectors: np.ndarray
    residuals: np.ndarray
    iterations: int
    mu: float


class Regularized:
    """K = −L_H and M = L_G + μ L_H + Z Zᵀ, so that K x = σ M x has σ = −1/(λ + μ).

    Z follows the diagonal, where the paper's is constant, to suit vertices of any degree.
    """

    def __init__(self, pencil: Pencil, mu: float) -> None:
        self.pencil = pencil
        self.mu = mu
        self.diagonal = pencil.sparse_part.diagonal() + mu * pencil.apart.diagonal
        self._shares = self.diagonal / self.diagonal.sum()

    def k(self, block: np.ndarray) -> np.ndarray:
        return -(self.pencil.apart @ block)

    def m(self, block: np.ndarray) -> np.ndarray:
        product = self.pencil.together(block) + self.mu * (self.pencil.apart @ block)
        return product + self.diagonal[:, None] * self.means(block)

    def means(self, block: np.ndarray) -> np.ndarray:
        return self._shares @ block


class Eigensolver:
    """Solves one pencil.

    Args:
        pencil: L_G and L_H.
        precondition: Approximates the inverse of the pencil's sparse part on a block.
        tick: Called once an iteration.
    """

    def __init__(
        self, pencil: Pencil, precondition: Operator, tick: Callable[[], None] | None = None
    ) -> None:
        self._pencil = pencil
        self._precondition = precondition
        self._tick = tick
        self._iterations = 0

    def smallest(
        self, start: np.ndarray, tol: float, mu: float | None = None, leeway: float = 1
    ) -> Eigenpairs:
        """Find as many of the smallest eigenpairs as `start` has columns, with mean 0.

        The start comes from the preconditioner, and counts as the first iteration.

        Raises:
            ConvergenceError: If a relative residual stays above `leeway` times `tol`.
        """
        self._count_iteration()
        try:
            found = self._converge(start, tol, mu)
        except _BREAKDOWN as error:
            raise ConvergenceError("The eigensolver broke down. Leave --mu unset.") from error
        if not found.residuals.max() <= leeway * tol:
            raise ConvergenceError(
                f"The eigensolver stopped at a residual of {found.residuals.max():.1e}, above the "
                f"tolerance {tol:g}. Raise --tol, and leave --mu unset."
            )
        vectors, mu = _centred(found.vectors), float(mu or found.scales.max())
        return Eigenpairs(found.values, vectors, found.residuals, self._iterations, mu)

    def rough_next(self, known: np.ndarray, start: np.ndarray) -> np.ndarray:
        """The vector after the `known` ones, as far as a few iterations get, or else 0.

        Args:
            known: (n, r), with xᵀL_H x = 1.
            start: (n, 1).
        """
        with suppress(*_BREAKDOWN):
            if found := self._if_tiny(known.shape[1] + 1):
                return _centred(found.vectors[:, -1:])
            start = start - known @ (known.T @ (self._pencil.apart @ start))
            found = ritz_pairs(self._pencil, start, 1)
            problem = Regularized(self._pencil, found.scales[0])
            vector = self._lobpcg(problem, found.vectors, _ROUGH_LIMIT, _ROUGH_ITERATIONS, known)
            return _centred(vector)
        return np.zeros_like(start)

    def _converge(self, start: np.ndarray, tol: float, mu: float | None) -> RitzPairs:
        if found := self._if_tiny(count := start.shape[1]):
            return found
        found = ritz_pairs(self._pencil, start, count)
        for run in range(_RUNS):
            if found.residuals.max() <= tol:
                break
            problem = Regularized(self._pencil, mu or found.scales.max())
            # LOBPCG's tolerance is absolute, for vectors of unit M-norm.
            shifted = found.values + problem.mu
            limits = np.sqrt(found.scales / shifted) * problem.mu / shifted
            # It returns the iterate with the least mean residual, which can be the start again.
            limit = 0.9 * tol * limits.min() / _STRICTER**run
            with suppress(*_BREAKDOWN):
                vectors = self._lobpcg(problem, found.vectors, limit, _ITERATIONS_PER_RUN)
                found = ritz_pairs(self._pencil, vectors, count)
            if found.residuals.max() > tol:
                # It stops where its search directions are nearly parallel. This step does not.
                directions = self._search_directions(problem, found.misfits)
                found = ritz_pairs(self._pencil, np.hstack([found.vectors, directions]), count)
        return found

    def _if_tiny(self, count: int) -> RitzPairs | None:
        """The dense solution of a problem that is too small for LOBPCG."""
        if (size := self._pencil.size) >= 5 * count + 20:
            return None
        heaviest = self._pencil.sparse_part.diagonal().argmax()  # The constant stands in for it.
        return ritz_pairs(self._pencil, np.delete(np.eye(size), heaviest, axis=1), count)

    def _lobpcg(
        self,
        problem: Regularized,
        start: np.ndarray,
        limit: float,
        iterations: int,
        known: np.ndarray | None = None,
    ) -> np.ndarray:
        # Scaling by the diagonal stops the marked rows from swamping the residual.
        root = np.sqrt(problem.diagonal)[:, None]
        shrink = 1 / root
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The caller judges the residuals itself.
            _, scaled = lobpcg(
                lambda block: problem.mu * shrink * problem.k(shrink * block),
                root * (start - problem.means(start)),
                B=lambda block: shrink * problem.m(shrink * block),
                M=lambda block: root * self._search_directions(problem, root * block),
                Y=None if known is None else root * (known - problem.means(known)),
                tol=limit,
                maxiter=iterations,
                largest=False,
            )
        return shrink * scaled

    def _search_directions(self, problem: Regularized, residuals: np.ndarray) -> np.ndarray:
        self._count_iteration()
        directions = self._precondition(residuals)
        return directions - problem.means(directions)

    def _count_iteration(self) -> None:
        self._iterations += 1
        if self._tick is not None:
            self._tick()


def _centred(block: np.ndarray) -> np.ndarray:
    # A product, because numpy sums the columns of a thin block slowly.
    return block - np.full(len(block), 1 / len(block)) @ block
