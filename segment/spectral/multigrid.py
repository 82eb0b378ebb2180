"""An algebraic multigrid V-cycle, as the eigensolver's preconditioner."""

import numpy as np
from scipy import sparse

# Entries a row: those of a volume's grid, and the most that suit Ruge-Stüben in the plane.
_GRID, _CROWDED = 7, 14
_FAR = 8  # In a well-ordered planar graph, neighbours are fewer places apart than this times √n.
# A Laplacian is singular; this much more on its diagonal lets it be factorised.
_SHIFT = 1e-10
_CYCLE = {
    "presmoother": ("gauss_seidel", {"sweep": "forward"}),
    "postsmoother": ("gauss_seidel", {"sweep": "backward"}),
    "max_coarse": 1000,
    "coarse_solver": ("splu", {"permc_spec": "MMD_AT_PLUS_A", "diag_pivot_thresh": 0}),
}


def definite_diagonal(matrix: sparse.csr_array) -> np.ndarray:
    diagonal = matrix.diagonal()
    return np.where(diagonal > 0, (1 + _SHIFT) * diagonal, 1.0)


def mean_span(matrix: sparse.csr_array) -> float:
    """How many places apart neighbours are, from a sample of the entries."""
    sample = np.arange(0, matrix.nnz, 101)
    rows = np.searchsorted(matrix.indptr, sample, side="right") - 1
    return float(np.abs(matrix.indices[sample] - rows).sum() / max(len(sample), 1))


def _fills_in(matrix: sparse.csr_array) -> bool:
    """Whether Ruge-Stüben's coarse levels would grow dense, and cost more than they save."""
    entries = matrix.nnz / (size := matrix.shape[0])
    return entries > _CROWDED or (entries > _GRID and mean_span(matrix) > _FAR * np.sqrt(size))


class Multigrid:
    """Ruge and Stüben's (1987) coarsening, or plain aggregation. Both repeat bit for bit."""

    def __init__(self, matrix: sparse.csr_array) -> None:
        import pyamg

        matrix = matrix + sparse.diags_array(definite_diagonal(matrix) - matrix.diagonal())
        if _fills_in(matrix):
            strength = "classical", {"theta": 0.6, "norm": "min"}
            hierarchy = pyamg.smoothed_aggregation_solver(
                matrix, strength=strength, smooth=None, improve_candidates=None, **_CYCLE
            )
        else:
            strength = "classical", {"theta": 0.15, "norm": "min"}
            hierarchy = pyamg.ruge_stuben_solver(
                matrix, strength, ("RS", {"second_pass": True}), "direct", **_CYCLE
            )
        self._cycle = hierarchy.aspreconditioner()

    def __call__(self, block: np.ndarray) -> np.ndarray:
        """Approximately solve for each column of an (n, r) block."""
        return np.stack([self._cycle @ column for column in block.T], axis=1)
