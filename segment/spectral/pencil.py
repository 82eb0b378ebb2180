"""The pencil (L_G, L_H), with its link graphs kept as diagonal plus low rank."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class LinkLaplacian:
    """diag(diagonal) − F C Fᵀ: the Laplacian of a dense graph that is never formed.

    Attributes:
        diagonal: (n,)
        factors: Fᵀ, (r, n), dense or sparse.
        core: C, (r, r).
    """

    diagonal: np.ndarray
    factors: np.ndarray | sparse.csr_array
    core: np.ndarray

    def low_rank(self, block: np.ndarray) -> np.ndarray:
        return self.factors.T @ (self.core @ (self.factors @ block))

    def __matmul__(self, block: np.ndarray) -> np.ndarray:
        return self.diagonal[:, None] * block - self.low_rank(block)


@dataclass(frozen=True)
class Pencil:
    """L_G x = λ L_H x, where both sides annihilate the constant vector and nothing else.

    Attributes:
        sparse_part: L_D + diag(L_M), with every diagonal entry stored.
        must_link: L_M, if there are marks.
        apart: L_H.
    """

    sparse_part: sparse.csr_array
    must_link: LinkLaplacian | None
    apart: LinkLaplacian

    @property
    def size(self) -> int:
        return self.sparse_part.shape[0]

    def together(self, block: np.ndarray) -> np.ndarray:
        """L_G times an (n, r) block."""
        product = self.sparse_part @ block
        if self.must_link is not None:
            product -= self.must_link.low_rank(block)
        return product


def degrees_of(weights: sparse.csr_array) -> np.ndarray:
    return weights @ np.ones(weights.shape[0])


def with_self_loops(degrees: np.ndarray) -> np.ndarray:
    """Give isolated vertices the smallest degree there is, as a self-loop would."""
    connected = degrees > 0
    return np.where(connected, degrees, degrees[connected].min() if connected.any() else 1.0)


def shifted_laplacian(weights: sparse.csr_array, diagonal: np.ndarray) -> sparse.csr_array:
    """diag(diagonal) − W, with the 32-bit indices that pyamg needs."""
    steps = np.arange(len(diagonal) + 1, dtype=np.int32)
    matrix = sparse.csr_array((diagonal, steps[:-1], steps), shape=weights.shape) - weights
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix, np.int32)
    return matrix
