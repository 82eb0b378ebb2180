"""Chooses how to invert a Laplacian: exactly if its graph is narrow, or else by multigrid."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.sparse.csgraph import reverse_cuthill_mckee

from segment.spectral.multigrid import Multigrid, definite_diagonal

Operator = Callable[[np.ndarray], np.ndarray]

# A factor costs n × width² to make and n × width to keep. Past these, multigrid is cheaper.
_WIDEST = 180
_MOST_ENTRIES = 1 << 24


def preconditioner(matrix: sparse.csr_array) -> Operator:
    """Solves, at least roughly, for each column of an (n, r) block."""
    size = matrix.shape[0]
    widest = min(_WIDEST, _MOST_ENTRIES // size)
    if matrix.nnz <= size * widest:
        order = reverse_cuthill_mckee(matrix, symmetric_mode=True)
        places = np.empty(size, np.intp)
        places[order] = np.arange(size)
        columns = places.take(matrix.indices)
        offsets = places.repeat(np.diff(matrix.indptr)) - columns
        if (width := offsets.max(initial=0) + 1) <= widest:
            lower = np.flatnonzero(offsets > 0)
            bands = np.zeros((size, width))
            bands.put((columns * width + offsets).take(lower), matrix.data.take(lower))
            bands[:, 0] = definite_diagonal(matrix).take(order)
            return BandedCholesky(bands.T, order, places)
    return Multigrid(matrix)


class BandedCholesky:
    """An exact solver, in the order of Cuthill and McKee (1969).

    Args:
        bands: (width, n), the reordered matrix's diagonal and those below it.
        order: The vertex at each place.
        places: The place of each vertex.
    """

    def __init__(self, bands: np.ndarray, order: np.ndarray, places: np.ndarray) -> None:
        self._factor = cholesky_banded(bands, overwrite_ab=True, lower=True, check_finite=False)
        self._order, self._places = order, places

    def __call__(self, block: np.ndarray) -> np.ndarray:
        ordered = block.take(self._order, axis=0)
        solved = cho_solve_banded((self._factor, True), ordered, check_finite=False)
        return solved.take(self._places, axis=0)
