"""Upsamples a coarse eigenvector to full size, along the refined boundaries."""

import numpy as np

from segment.graph.grid import Shape, bounding_box, interpolate, smooth
from segment.solution import scatter

_REACH = 3


def upsample_field(
    coarse_labels: np.ndarray, factors: Shape, labels: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """Interpolate each pixel from the cells of its own segment, so that steps stay sharp."""
    field = np.zeros(labels.shape, np.float32)
    values = scatter(np.flatnonzero(coarse_labels), coarse_labels.shape, values.astype(np.float32))
    for label in range(1, int(coarse_labels.max()) + 1):
        members, cells = labels == label, coarse_labels == label
        if not (members.any() and cells.any()):
            continue
        box = bounding_box(members)
        np.copyto(field[box], interpolate(_extend(values, cells), factors, box), where=members[box])
    return field


def _extend(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Fill the other cells from known ones nearby, or with their mean where there are none."""
    total, weight = values * known, known.astype(np.float32)
    total, weight = smooth(total, _REACH), smooth(weight, _REACH)
    faint = np.float32(1e-4)
    return np.where(known, values, (total + faint * values[known].mean()) / (weight + faint))
