"""An algebraic multigrid V-cycle, as the eigensolver's preconditioner."""

import numpy as np
from pyamg import amg_core
from scipy import sparse
from scipy.sparse.linalg import splu

_COARSEST = 1000
_STRONG, _STRONG_TO_MERGE = 0.15, 0.6
# Past this many entries a row, Ruge-Stüben's coarse levels fill in and cost more than they save.
_CROWDED = 14
_NEGLIGIBLE = 0.002
_STALLED = 0.9
# A Laplacian is singular; this much more on its diagonal lets the coarsest level be factorised.
_SHIFT = 1e-10


class Multigrid:
    """Multigrid on pyamg's kernels. It repeats bit for bit.

    A solve here takes two or three cycles, so set-up is most of its cost, and on graphs of this
    size pyamg's Python layer takes longer over set-up than its kernels do.
    """

    def __init__(self, matrix: sparse.csr_array) -> None:
        self._levels: list[tuple[sparse.csr_array, sparse.csr_array, sparse.csr_array]] = []
        while matrix.shape[0] > _COARSEST:
            crowded = matrix.nnz > _CROWDED * matrix.shape[0]
            interpolation = _aggregates(matrix) if crowded else _ruge_stuben(matrix)
            if interpolation.shape[1] > _STALLED * matrix.shape[0]:
                break
            restriction = interpolation.T.tocsr()
            self._levels.append((matrix, interpolation, restriction))
            matrix = restriction @ (matrix @ interpolation)
        diagonal = matrix.diagonal()
        shift = sparse.diags_array(np.where(diagonal > 0, _SHIFT * diagonal, 1.0))
        self._coarsest = splu(
            (matrix + shift).tocsc(),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            panel_size=1,
            relax=1,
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
        size, parts = len(target), (matrix.indptr, matrix.indices, matrix.data)
        amg_core.gauss_seidel(*parts, solution, target, 0, size, 1)
        remainder = restriction @ (target - matrix @ solution)
        solution += interpolation @ self._cycle(remainder, depth + 1)
        amg_core.gauss_seidel(*parts, solution, target, size - 1, -1, -1)
        return solution


def _aggregates(matrix: sparse.csr_array) -> sparse.csr_array:
    """Merge each vertex with its strong neighbours. Coarse levels stay sparse on any graph."""
    size, strong = matrix.shape[0], _strong_connections(matrix, _STRONG_TO_MERGE)
    groups, roots = np.empty(size, np.int32), np.empty(size, np.int32)
    count = amg_core.standard_aggregation(size, strong.indptr, strong.indices, groups, roots)
    merged = groups >= 0
    starts = np.concatenate([[0], merged.cumsum()], dtype=np.int32)
    parts = np.ones(starts[-1]), groups[merged], starts
    return sparse.csr_array(parts, shape=(size, max(count, 1)))


def _ruge_stuben(matrix: sparse.csr_array) -> sparse.csr_array:
    """Choose the coarse vertices, and interpolate the rest from their strong neighbours."""
    size, strong = matrix.shape[0], _strong_connections(matrix, _STRONG)
    pattern, reverse = (strong.indptr, strong.indices), strong.tocsc()
    kept, influence = np.empty(size, np.int32), np.zeros(size, np.int32)
    amg_core.rs_cf_splitting(size, *pattern, reverse.indptr, reverse.indices, influence, kept)
    amg_core.rs_cf_splitting_pass2(size, *pattern, kept)

    starts = np.empty(size + 1, np.int32)
    amg_core.rs_direct_interpolation_pass1(size, *pattern, kept, starts)
    columns, values = np.empty(starts[-1], np.int32), np.empty(starts[-1])
    parts = matrix.indptr, matrix.indices, matrix.data
    amg_core.rs_direct_interpolation_pass2(
        size, *parts, *pattern, strong.data, kept, starts, columns, values
    )
    return sparse.csr_array((values, columns, starts), shape=(size, max(int(kept.sum()), 1)))


def _strong_connections(matrix: sparse.csr_array, share: float) -> sparse.csr_array:
    """The entries near their row's most negative. A row that its links hold in place has none."""
    strongest = np.minimum.reduceat(np.append(matrix.data, 0), matrix.indptr[:-1])
    bar = share * strongest
    bar[strongest > -_NEGLIGIBLE * matrix.diagonal()] = -np.inf
    entries = np.flatnonzero(matrix.data < bar.repeat(np.diff(matrix.indptr)))
    starts = entries.searchsorted(matrix.indptr).astype(np.int32)
    parts = matrix.data.take(entries), matrix.indices.take(entries), starts
    return sparse.csr_array(parts, shape=matrix.shape)
