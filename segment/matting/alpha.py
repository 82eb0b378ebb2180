"""Alpha in the band: closed-form matting, with ties to sampled colours and to the mask."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from segment.graph.grid import dilate
from segment.matting.laplacian import matting_system
from segment.matting.parameters import ALPHA
from segment.matting.sampling import sample_alpha
from segment.spectral.multigrid import Multigrid

_LEAST_TIE = 1e-6  # Keeps the system definite where the band meets no known pixel.


def solve_alpha(
    guide: np.ndarray, band: np.ndarray, share: np.ndarray, mask_tie: float
) -> np.ndarray:
    """Minimise αᵀLα + Σ tie·(α − target)² in the band. Outside it, alpha is `share`."""
    pixels = np.flatnonzero(band)
    sampled, confidence = sample_alpha(guide, pixels, (share == 1) & ~band, (share == 0) & ~band)
    sample_ties = ALPHA.sample_tie * confidence
    ties = sample_ties + (mask_tie + _LEAST_TIE)
    targets = share.take(pixels)
    targets += (stretch(sampled, ALPHA.sample_contrast) - targets) * (sample_ties / ties)

    alpha = share.copy()
    alpha.put(pixels, targets)
    unsettled = dilate(alpha > 0.5) & dilate(alpha < 0.5)
    is_mixed = np.abs(sampled - sampled.round()) > ALPHA.settled
    unsettled.put(pixels[is_mixed | (confidence < ALPHA.least_confidence)], True)
    band = band & dilate(unsettled)
    kept = band.take(pixels)
    alpha.put(pixels[~kept], targets[~kept].round())
    pixels, ties, targets = pixels[kept], ties[kept], targets[kept]
    if not len(pixels):
        return alpha

    laplacian, pull = matting_system(guide, band, alpha, ALPHA.epsilon)
    matrix = laplacian + sparse.diags_array(ties.astype(np.float64))
    solved = _conjugate_gradients(matrix, pull + ties * targets, targets)
    alpha.put(pixels, stretch(solved, ALPHA.contrast))
    return alpha


def stretch(alpha: np.ndarray, contrast: float) -> np.ndarray:
    return ((alpha - 0.5) * contrast + 0.5).clip(0, 1)


def _conjugate_gradients(
    matrix: sparse.csr_array, right: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """A fixed few steps: the start is good, and further ones change nothing that shows."""
    cycle = Multigrid(matrix)
    inverse = LinearOperator(matrix.shape, lambda vector: cycle(vector[:, None]), dtype=float)
    return cg(matrix, right, start, rtol=1e-6, maxiter=ALPHA.iterations, M=inverse)[0]
