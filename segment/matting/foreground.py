"""The colours of the foreground and the background where the two are mixed.

As in Forte and Pitié's (2021) blur fusion, each is blurred and then corrected to explain the image.
"""

import numpy as np
from scipy import sparse

from segment.graph.grid import downsample, interpolate

_STEP = 4  # The colours are smooth over so many cells.
_PASSES = 2
_POWER = 4
_DAMPING = 0.0
_SPREAD = 0.01  # The weight of the coarser level.


def estimate_colors(
    colors: np.ndarray, alpha: np.ndarray, cells: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Smooth foreground and background at these flat indices, each (channels, cells).

    The cells must include some that are opaque and some that are clear.
    """
    seen, opacity = colors.reshape(len(colors), -1).take(cells, axis=1), alpha.take(cells)
    blur = _Blur(cells, alpha.shape)
    front, back = blur(seen, opacity**32), blur(seen, (1 - opacity) ** 32)
    for _ in range(_PASSES - 1):
        front, back = unmix(seen, opacity, front, back)
        front, back = blur(front, opacity**_POWER), blur(back, (1 - opacity) ** _POWER)
    return front, back


def unmix(
    seen: np.ndarray, alpha: np.ndarray, front: np.ndarray, back: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The least change to both colours that makes their mixture what is seen."""
    rest = 1 - alpha
    residual = (seen - alpha * front - rest * back) / (
        alpha * alpha + rest * rest + _DAMPING * alpha * rest
    )
    return front + alpha * residual, back + rest * residual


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


class _Blur:
    """A weighted mean round each of some cells, taken through a coarser grid."""

    def __init__(self, cells: np.ndarray, shape: tuple[int, ...]) -> None:
        self._shape = height, width = shape[0] // _STEP + 2, shape[1] // _STEP + 2
        (top, down), (left, across) = (np.divmod(v, _STEP) for v in np.divmod(cells, shape[1]))
        down, across = (v.astype(np.float32) / _STEP for v in (down, across))
        weights = [a * b for a in (1 - down, down) for b in (1 - across, across)]
        corners = (top * width + left)[:, None] + [0, 1, width, width + 1]
        entries = np.stack(weights, 1).ravel(), corners.ravel(), np.arange(len(cells) + 1) * 4
        self._bilinear = sparse.csr_array(entries, shape=(len(cells), height * width))

    def __call__(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        spread = self._bilinear.T
        sums = np.stack([spread @ row for row in (weights, *(values * weights))])
        sums = sums.reshape(-1, *self._shape) / _STEP**2
        return np.stack([self._bilinear @ plane.ravel() for plane in fill(sums[1:], sums[0])])
