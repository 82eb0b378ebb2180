"""The colours of the foreground and the background where the two are mixed.

Each is spread from where it is pure, and then corrected to explain the image, much as in Forte and
Pitié's (2021) blur fusion.
"""

import numpy as np
from scipy import sparse

from segment.graph.grid import downsample, interpolate

_STEP = 4  # The colours are smooth over so many cells.
_PURE = 0.06  # A colour with more than this of the other in it is no sample.
_SPREAD = 0.01  # The weight of the coarser level.


def estimate_colors(
    colors: np.ndarray, alpha: np.ndarray, cells: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Smooth foreground and background at these flat indices, each (channels, cells).

    They are learned from those of the cells that are nearly opaque or nearly clear.
    """
    seen, opacity = colors.reshape(len(colors), -1).take(cells, axis=1), alpha.take(cells)
    shape = alpha.shape[0] // _STEP + 2, alpha.shape[1] // _STEP + 2
    bilinear = _bilinear(*np.divmod(cells, alpha.shape[1]), shape)

    def spread(weights: np.ndarray) -> np.ndarray:
        sums = np.stack([row @ bilinear for row in (weights, *(seen * weights))]) / _STEP**2
        sums = sums.reshape(-1, *shape)
        return np.stack([bilinear @ plane.ravel() for plane in fill(sums[1:], sums[0])])

    front, back = (np.maximum(1 - mixed / _PURE, 0) for mixed in (1 - opacity, opacity))
    return spread(front), spread(back)


def unmix(seen: np.ndarray, alpha: np.ndarray, front: np.ndarray, back: np.ndarray) -> np.ndarray:
    """The foreground, after the least change to both colours that makes their mixture `seen`."""
    rest = 1 - alpha
    return front + (seen - alpha * front - rest * back) * (alpha / (alpha * alpha + rest * rest))


def fill(weighted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Push-pull interpolation (Gortler et al. 1996): values spread to where weights are low.

    Args:
        weighted: The values times the weights, (channels, height, width).
    """
    if weights.size == 1:
        return weighted / np.maximum(weights, 1e-12)
    coarse = fill(downsample(weighted, (1, 2, 2)), downsample(weights, (2, 2)))
    around = interpolate(coarse, (1, 2, 2), tuple(slice(0, n) for n in weighted.shape))
    return (weighted + _SPREAD * around) / (weights + _SPREAD)


def _bilinear(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Interpolates at these cells from a coarser grid of this shape."""
    down, across = ((v % _STEP).astype(np.float32) / _STEP for v in (rows, columns))
    weights = np.stack([a * b for a in (1 - down, down) for b in (1 - across, across)], axis=1)
    corners = (rows // _STEP * shape[1] + columns // _STEP)[:, None] + [
        0,
        1,
        shape[1],
        shape[1] + 1,
    ]
    entries = weights.ravel(), corners.ravel(), np.arange(len(rows) + 1) * 4
    return sparse.csr_array(entries, shape=(len(rows), shape[0] * shape[1]))
