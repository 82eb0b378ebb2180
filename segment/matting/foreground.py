"""The colours of the foreground and the background, where the two are mixed."""

import numpy as np

from segment.graph.grid import downsample, interpolate

_COARSE = 4


def estimate_colors(
    colors: np.ndarray, alpha: np.ndarray, cells: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Foreground and background at these flat indices, each (channels, cells)."""
    rows, columns = np.divmod(cells, alpha.shape[1])
    seen, opacity = colors[:, rows, columns], alpha.take(cells)
    front, back = (
        fill(downsample(colors * w, (1, _COARSE, _COARSE)), downsample(w, (_COARSE, _COARSE)))[
            :, rows // _COARSE, columns // _COARSE
        ]
        for w in (alpha > 0.95, alpha < 0.05)
    )
    return unmix(seen, opacity, front, back)


def unmix(
    seen: np.ndarray, alpha: np.ndarray, front: np.ndarray, back: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The least change to both colours that makes their mixture what is seen."""
    rest = 1 - alpha
    residual = (seen - alpha * front - rest * back) / (alpha * alpha + rest * rest)
    return front + alpha * residual, back + rest * residual


def fill(weighted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Push-pull interpolation (Gortler et al. 1996): values spread to where weights are low."""
    if weights.size == 1:
        return weighted / np.maximum(weights, 1e-12)
    coarse = fill(downsample(weighted, (1, 2, 2)), downsample(weights, (2, 2)))
    around = interpolate(coarse, (1, 2, 2), tuple(slice(0, n) for n in weighted.shape))
    return (weighted + 0.01 * around) / (weights + 0.01)
