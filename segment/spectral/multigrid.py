"""An algebraic multigrid V-cycle, as the eigensolver's preconditioner."""

import numpy as np
from pyamg.classical.interpolate import direct_interpolation
from pyamg.classical.split import RS
from pyamg.relaxation.relaxation import gauss_seidel
from pyamg.strength import classical_strength_of_connection
from scipy import sparse
from scipy.sparse.linalg import splu

_COARSEST = 600
_STRONG = 0.25
_STALLED = 0.9
# A Laplacian is singular; this much more on its diagonal lets the coarsest level be factorised.
_SHIFT = 1e-10


class Multigrid:
    """Ruge-Stüben multigrid from pyamg's parts, which repeats bit for bit.

    pyamg's own cycle takes one vector at a time and computes residuals that nobody reads.
    """

    def __init__(self, matrix: sparse.csr_array) -> None:
        self._levels: list[tuple[sparse.csr_array, sparse.csr_array, sparse.csr_array]] = []
        while matrix.shape[0] > _COARSEST:
            strong = classical_strength_of_connection(matrix, theta=_STRONG)
            kept = RS(strong, second_pass=True)
            if not 0 < kept.mean() < _STALLED:
                break
            interpolation = direct_interpolation(matrix, strong, kept)
            restriction = interpolation.T.tocsr()
            self._levels.append((matrix, interpolation, restriction))
            matrix = restriction @ (matrix @ interpolation)
        diagonal = matrix.diagonal()
        shift = sparse.diags_array(np.where(diagonal > 0, _SHIFT * diagonal, 1.0))
        self._coarsest = splu(
            (matrix + shift).tocsc(),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )

    def __call__(self, block: np.ndarray) -> np.ndarray:
        """Approximately solve for each column of an (n, r) block."""
        return np.stack([self._cycle(np.ascontiguousarray(b), 0) for b in block.T], axis=1)

    def _cycle(self, target: np.ndarray, depth: int) -> np.ndarray:
        if depth == len(self._levels):
            return self._coarsest.solve(target)
        matrix, interpolation, restriction = self._levels[depth]
        solution = np.zeros_like(target)
        gauss_seidel(matrix, solution, target, sweep="forward")
        remainder = restriction @ (target - matrix @ solution)
        solution += interpolation @ self._cycle(remainder, depth + 1)
        gauss_seidel(matrix, solution, target, sweep="backward")
        return solution
