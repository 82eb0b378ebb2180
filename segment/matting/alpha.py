"""Alpha in the band."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from segment.matting.laplacian import matting_system
from segment.spectral.multigrid import Multigrid


def solve_alpha(guide: np.ndarray, band: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Closed-form matting, tied weakly to the mask."""
    laplacian, pull = matting_system(guide, band, share, 1e-5)
    prior = share[band].astype(np.float64)
    matrix = laplacian + 0.01 * sparse.eye_array(len(prior), format="csr")
    cycle = Multigrid(matrix)
    inverse = LinearOperator(matrix.shape, lambda r: cycle(r[:, None]), dtype=float)
    solved, _ = cg(matrix, pull + 0.01 * prior, prior, rtol=1e-3, maxiter=12, M=inverse)
    alpha = share.copy()
    alpha[band] = (solved * 1.04 - 0.02).clip(0, 1)
    return alpha
