"""The smallest eigenpairs of a singular pencil, by regularising it and running LOBPCG."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh, qr
from scipy.sparse.linalg import lobpcg

from segment.errors import ConvergenceError
from segment.spectral.pencil import Pencil, with_self_loops
from segment.spectral.preconditioner import Operator

_RUNS, _ITERATIONS_PER_RUN, _STRICTER = 12, 100, 2
_ROUGH_ITERATIONS, _ROUGH_TOLERANCE = 40, 1e-3
# Eigenvalues this far below the largest wanted one count as zero when residuals are judged.
_NEGLIGIBLE = 1e-4
# So do those whose energy is this small a part of its diagonal terms, since it is mostly rounding.
_ROUNDING = 1e-10
_BREAKDOWN = np.linalg.LinAlgError, ValueError  # How LOBPCG and eigh report one.


@dataclass(frozen=True)
class Eigenpairs:
    """Eigenvalues λ, ascending, and their vectors: (n, r), each with mean 0 and xᵀL_H x = 1."""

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


@dataclass(frozen=True)
class _Estimate:
    """Ritz pairs, their misfits L_G x − λ L_H x, and the eigenvalues that those are judged by."""

    values: np.ndarray
    vectors: np.ndarray
    misfits: np.ndarray
    scales: np.ndarray
    residuals: np.ndarray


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
        self._diagonal = pencil.sparse_part.diagonal()

    def smallest(
        self, start: np.ndarray, tol: float, mu: float | None = None, leeway: float = 1
    ) -> Eigenpairs:
        """Find as many of the smallest eigenpairs as `start` has columns.

        Raises:
            ConvergenceError: If a relative residual stays above `leeway` times `tol`.
        """
        try:
            found = self._converge(start, tol, mu)
        except _BREAKDOWN as error:
            raise ConvergenceError("The eigensolver broke down. Leave --mu unset.") from error
        if not found.residuals.max() <= leeway * tol:
            raise ConvergenceError(
                f"The eigensolver stopped at a residual of {found.residuals.max():.1e}, above the "
                f"tolerance {tol:g}. Raise --tol, and leave --mu unset."
            )
        return self._pairs(found, mu)

    def best_within(self, block: np.ndarray) -> Eigenpairs:
        """The nearest to eigenpairs that combinations of these columns come."""
        return self._pairs(self._rayleigh_ritz(block, block.shape[1]), None)

    def rough_next(self, known: np.ndarray, start: np.ndarray) -> np.ndarray:
        """The vector after the `known` ones, as far as a few iterations get, or else 0.

        Args:
            known: (n, r), with xᵀL_H x = 1.
            start: (n, 1).
        """
        with suppress(*_BREAKDOWN):
            if found := self._if_tiny(known.shape[1] + 1):
                return _centred(found.vectors[:, -1:])
            found = self._rayleigh_ritz(start - known @ (known.T @ (self._pencil.apart @ start)), 1)
            problem = Regularized(self._pencil, found.scales[0])
            return _centred(
                self._lobpcg(problem, found.vectors, _ROUGH_TOLERANCE, _ROUGH_ITERATIONS, known)
            )
        return np.zeros_like(start)

    def _pairs(self, found: _Estimate, mu: float | None) -> Eigenpairs:
        vectors, mu = _centred(found.vectors), float(mu or found.scales.max())
        return Eigenpairs(found.values, vectors, found.residuals, self._iterations, mu)

    def _converge(self, start: np.ndarray, tol: float, mu: float | None) -> _Estimate:
        if found := self._if_tiny(count := start.shape[1]):
            return found
        found = self._rayleigh_ritz(start, count)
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
                found = self._rayleigh_ritz(vectors, count)
            if found.residuals.max() > tol:
                # It stops where its search directions are nearly parallel. This step does not.
                directions = self._search_directions(problem, found.misfits)
                found = self._rayleigh_ritz(np.hstack([found.vectors, directions]), count)
        return found

    def _if_tiny(self, count: int) -> _Estimate | None:
        """The dense solution of a problem that is too small for LOBPCG."""
        if (size := self._pencil.size) >= 5 * count + 20:
            return None
        return self._rayleigh_ritz(np.delete(np.eye(size), self._diagonal.argmax(), 1), count)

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
        self._iterations += 1
        if self._tick is not None:
            self._tick()
        directions = self._precondition(residuals)
        return directions - problem.means(directions)

    def _rayleigh_ritz(self, block: np.ndarray, count: int) -> _Estimate:
        """The best `count` eigenpairs within a block, whose columns need not be independent."""
        pencil, diagonal = self._pencil, self._diagonal
        root = np.sqrt(with_self_loops(diagonal))[:, None]
        basis = qr(np.hstack([root, root * block]), mode="economic")[0][:, 1:] / root
        together, apart = pencil.together(basis), pencil.apart @ basis
        values, rotation = _smallest_pairs(basis.T @ together, basis.T @ apart, count)
        misfits = together @ rotation - apart @ (rotation * values)
        values = np.maximum(values, 0)
        floor = _ROUNDING * (rotation**2).sum(axis=0).max()
        scales = np.maximum(values, max(_NEGLIGIBLE * values[-1], floor))
        weights = 1 / (diagonal + scales.max() * pencil.apart.diagonal)
        residuals = np.sqrt(weights @ misfits**2 / scales)
        return _Estimate(values, basis @ rotation, misfits, scales, residuals)


def _smallest_pairs(
    together: np.ndarray, apart: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Of a small dense pencil, whose left side is at most 2 and where either may be singular."""
    definite = together + 1e-14 * np.eye(len(together))
    mu = np.trace(definite) / np.trace(apart)
    for _ in range(3):  # Only the eigenvalues near μ come out accurately, so μ homes in on them.
        inverses, vectors = eigh(apart, definite + mu * apart)
        vectors = vectors[:, ::-1][:, :count] / np.sqrt(inverses[::-1][:count])
        mu = np.sum(vectors * (definite @ vectors), axis=0).max()
    values, turn = eigh(vectors.T @ together @ vectors, vectors.T @ apart @ vectors)
    return values, vectors @ turn


def _centred(block: np.ndarray) -> np.ndarray:
    # A product, because numpy sums the columns of a thin block slowly.
    return block - np.full(len(block), 1 / len(block)) @ block
