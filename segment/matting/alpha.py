"""Alpha in the band: closed-form matting, with ties to sampled colours and to the mask."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from segment.graph.grid import dilate
from segment.matting.laplacian import matting_system
from segment.matting.sampling import sample_alpha
from segment.parameters.matting import Alpha
from segment.spectral.preconditioner import preconditioner


def solve_alpha(guide: np.ndarray, band: np.ndarray, share: np.ndarray, fit: Alpha) -> np.ndarray:
    """Minimise αᵀLα + Σ tie·(α − target)² in the band. Outside it, alpha is the mask's `share`."""
    pixels = np.flatnonzero(band)
    sampled, confidence = sample_alpha(guide, pixels, (share == 1) & ~band, (share == 0) & ~band)
    shortfall = np.maximum(1 - confidence / fit.least_confidence, 0)
    mask_ties = fit.mask_tie + fit.fallback_tie * shortfall**3
    ties = fit.sample_tie * confidence + mask_ties
    targets = stretch(sampled, 1 + fit.sample_stretch * (1 - confidence))
    targets += (share.take(pixels) - targets) * (mask_ties / ties)
    alpha = share.copy()
    alpha.put(pixels, targets.round())

    unsettled = dilate(alpha > 0.5) & dilate(alpha <= 0.5)
    is_mixed = np.abs(sampled - sampled.round()) > fit.settled * (1 - confidence)
    unsettled.put(pixels[is_mixed | (shortfall > 0)], True)
    band = band & dilate(unsettled)
    if band.any():
        ties, targets = (values[band.take(pixels)] for values in (ties, targets))
        laplacian, pull = matting_system(guide, band, alpha, fit.epsilon)
        matrix = laplacian + sparse.diags_array(ties)
        solved = _conjugate_gradients(matrix, pull + ties * targets, targets, fit.iterations)
        alpha[band] = stretch(solved, fit.contrast)
    return alpha


def stretch(alpha: np.ndarray, contrast: float | np.ndarray) -> np.ndarray:
    return ((alpha - 0.5) * contrast + 0.5).clip(0, 1)


def _conjugate_gradients(
    matrix: sparse.csr_array, right: np.ndarray, start: np.ndarray, iterations: int
) -> np.ndarray:
    solve = preconditioner(matrix)
    inverse = LinearOperator(matrix.shape, lambda vector: solve(vector[:, None]), dtype=float)
    return cg(matrix, right, start, maxiter=iterations, M=inverse)[0]
