"""Where a mask's boundary lies on a crisp edge of the image."""

import math

import numpy as np
from scipy import ndimage

from segment.graph.grid import dilate, upsample

_BLOCK = 12  # Colours are averaged over three of these along the boundary.


def beside_crisp_edge(guide: np.ndarray, mask: np.ndarray, ratio: float) -> np.ndarray:
    """True where colour steps at the nearest boundary `ratio` times as much as it does beside it.

    Averaging along the boundary removes texture, and turns fur into a ramp, as blur is.
    """
    shape = tuple(math.ceil(length / _BLOCK) for length in mask.shape)
    (inner, innermost), (outer, outermost) = (_ring_colors(guide, s, shape) for s in (mask, ~mask))
    step, inside, outside = (
        np.linalg.norm(a - b, axis=0)
        for a, b in ((inner, outer), (inner, innermost), (outer, outermost))
    )
    is_crisp = step > ratio * (inside + outside)
    rows, columns = np.nonzero(dilate(mask) & ~mask)
    away = np.ones(shape, bool)
    away[rows // _BLOCK, columns // _BLOCK] = False
    nearest = ndimage.distance_transform_edt(away, return_distances=False, return_indices=True)
    return upsample(is_crisp[tuple(nearest)], (_BLOCK, _BLOCK), mask.shape)


def _ring_colors(guide: np.ndarray, side: np.ndarray, shape: tuple[int, ...]) -> list[np.ndarray]:
    """Round each block, the mean colour two cells and four cells into this side."""
    means, reached = [], ~side
    for ring in range(1, 5):
        before, reached = reached, dilate(reached)
        if ring % 2 == 0:
            rows, columns = np.divmod(np.flatnonzero(reached & ~before), side.shape[1])
            blocks = rows // _BLOCK * shape[1] + columns // _BLOCK
            values = None, *guide[:, rows, columns]
            sums = np.array([np.bincount(blocks, v, math.prod(shape)) for v in values], np.float32)
            sums = ndimage.uniform_filter(sums.reshape(-1, *shape), (1, 3, 3))
            means.append(sums[1:] / (sums[0] + 1e-3))
    return means
