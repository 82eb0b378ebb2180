"""The smallest eigenpairs of a singular pencil, by regularising it and running LOBPCG."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import lobpcg

from segment.errors import ConvergenceError
from segment.spectral.pencil import Pencil
from segment.spectral.preconditioner import Operator

_ITERATIONS_PER_RUN = 200
_ROUGH_ITERATIONS, _ROUGH_TOLERANCE = 40, 1e-3
_RUNS, _STRICTER = 6, 3
# Eigenvalues this far below the largest wanted one count as zero when residuals are judged.
_NEGLIGIBLE = 1e-4
_BREAKDOWN = np.linalg.LinAlgError, ValueError  # How LOBPCG and eigh report one.


@dataclass(frozen=True)
class Eigenpairs:
    """Eigenvalues λ, ascending, and their vectors: (n, r), each with mean 0."""

    values: np.ndarray
    vectors: np.ndarray
    residuals: np.ndarray
    iterations: int
    mu: float


class Regularized:
    """K = −L_H and M = L_G + μ L_H + Z Zᵀ, so that K x = σ M x has σ = −1/(λ + μ)."""

    def __init__(self, pencil: Pencil, mu: float) -> None:
        self.pencil = pencil
        self.mu = mu

    def k(self, block: np.ndarray) -> np.ndarray:
        return -(self.pencil.apart @ block)

    def m(self, block: np.ndarray) -> np.ndarray:
        return self.pencil.together(block) + self.mu * (self.pencil.apart @ block) + _means(block)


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
        # Scaling by the diagonal stops the marked rows from swamping the residual.
        diagonal = pencil.sparse_part.diagonal()
        self._root = np.sqrt(np.where(diagonal > 0, diagonal, pencil.apart.diagonal))[:, None]
        # Below this, an eigenvalue is lost in rounding.
        self._floor = 1e-14 * (self._root**2).sum() / pencil.apart.diagonal.sum()

    def smallest(self, start: np.ndarray, tol: float, mu: float | None = None) -> Eigenpairs:
        """Find as many of the smallest eigenpairs as `start` has columns.

        Raises:
            ConvergenceError: If a relative residual stays above `tol`.
        """
        try:
            return self._converge(start, tol, mu)
        except _BREAKDOWN as error:
            raise ConvergenceError(
                "The eigensolver broke down. Leave --mu unset, and keep a graph's weights "
                "within about twelve orders of magnitude."
            ) from error

    def rough_next(self, known: np.ndarray, start: np.ndarray) -> np.ndarray:
        """The vector after the `known` ones, as far as a few iterations get, or else 0.

        Args:
            known: (n, r), with xᵀL_H x = 1.
            start: (n, 1).
        """
        try:
            start = start - known @ (known.T @ (self._pencil.apart @ start))
            values, start, _ = self._rayleigh_ritz(start)
            problem = Regularized(self._pencil, max(values[0], self._floor))
            return self._iterate(problem, start, _ROUGH_TOLERANCE, _ROUGH_ITERATIONS, known)
        except _BREAKDOWN:
            return np.zeros_like(start)

    def _converge(self, start: np.ndarray, tol: float, mu: float | None) -> Eigenpairs:
        values, vectors, residuals = self._rayleigh_ritz(start)
        problem = Regularized(self._pencil, mu or max(values[-1], self._floor))
        for run in range(_RUNS):
            if residuals.max() <= tol:
                break
            # LOBPCG's tolerance is absolute, for vectors of unit M-norm.
            shifted = values + problem.mu
            limits = np.sqrt(self._scales(values) / shifted) * problem.mu / shifted
            # It returns the iterate with the least mean residual, which can be the start again.
            vectors = self._iterate(problem, vectors, 0.9 * tol * limits.min() / _STRICTER**run)
            values, vectors, residuals = self._rayleigh_ritz(vectors)
        if not residuals.max() <= tol:
            raise ConvergenceError(
                f"The eigensolver stopped at a residual of {residuals.max():.1e}, above the "
                f"tolerance {tol:g}. Raise --tol, and leave --mu unset."
            )
        return Eigenpairs(values, vectors, residuals, self._iterations, float(problem.mu))

    def _iterate(
        self,
        problem: Regularized,
        start: np.ndarray,
        limit: float,
        iterations: int = _ITERATIONS_PER_RUN,
        known: np.ndarray | None = None,
    ) -> np.ndarray:
        root, shrink = self._root, 1 / self._root
        if self._pencil.size < 5 * start.shape[1] + 20:  # Too small for LOBPCG.
            identity = np.eye(self._pencil.size)
            skipped = 0 if known is None else known.shape[1]
            vectors = eigh(problem.k(identity), problem.m(identity))[1]
            return vectors[:, skipped : skipped + start.shape[1]]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The caller judges the residuals itself.
            _, scaled = lobpcg(
                lambda block: problem.mu * shrink * problem.k(shrink * block),
                root * start,
                B=lambda block: shrink * problem.m(shrink * block),
                M=lambda block: root * self._search_directions(root * block),
                Y=None if known is None else root * known,
                tol=limit,
                maxiter=iterations,
                largest=False,
            )
        return shrink * scaled

    def _search_directions(self, residuals: np.ndarray) -> np.ndarray:
        self._iterations += 1
        if self._tick is not None:
            self._tick()
        directions = self._precondition(residuals)
        return directions - _means(directions)

    def _rayleigh_ritz(self, block: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The best eigenpairs of the original pencil within a block, and their residuals."""
        block = block - _means(block)
        together, apart = self._pencil.together(block), self._pencil.apart @ block
        values, rotation = eigh(block.T @ together, block.T @ apart)
        misfit = (together @ rotation - apart @ (rotation * values)) / self._root
        values = np.maximum(values, 0)
        residuals = np.sqrt(np.einsum("ij,ij->j", misfit, misfit) / self._scales(values))
        return values, block @ rotation, residuals

    def _scales(self, values: np.ndarray) -> np.ndarray:
        return np.maximum(values, max(_NEGLIGIBLE * values[-1], self._floor))


def _means(block: np.ndarray) -> np.ndarray:
    # A product, because numpy sums the columns of a thin block slowly.
    return np.full(len(block), 1 / len(block)) @ block
