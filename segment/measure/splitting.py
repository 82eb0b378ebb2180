"""Splits a clump of round objects at its necks, by a watershed on the distance to its outline."""

import math

import numpy as np
from scipy import ndimage
from skimage.morphology import local_maxima, reconstruction
from skimage.segmentation import watershed

from segment.graph.grid import upsample

NECK = 0.92
"""A neck is at most this share of the width of the narrower object beside it."""
DENT = 0.3
BLUR = 1.0
ROUND = 0.85
_MOST_CELLS = 8_000_000


def split_clump(mask: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    """Number the objects in one connected component from 1, with 0 outside it.

    Whatever does not fall into round parts, such as a network of vessels, stays whole.
    """
    step = math.ceil((mask.size / _MOST_CELLS) ** (1 / mask.ndim))
    small = mask[(slice(None, None, step),) * mask.ndim]
    depth = _depth(small, spacing / spacing.min())
    # Peaks that a shallow saddle joins become one plateau (the h-maxima of Vincent 1993).
    plateaus = reconstruction(np.minimum(NECK * depth, depth - DENT), depth)
    peaks, count = ndimage.label(local_maxima(plateaus) & small, np.ones((3,) * mask.ndim))
    if count < 2:
        return mask
    parts = watershed(-depth, peaks, mask.ndim, mask=small if step == 1 else None)
    if _roundness(parts * small) < ROUND:
        return mask
    return upsample(parts, (step,) * mask.ndim, mask.shape) * mask


def _depth(mask: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    margins = [(int(length > 1),) * 2 for length in mask.shape]
    distance = ndimage.distance_transform_edt(np.pad(mask, margins), sizes)
    distance = ndimage.gaussian_filter(distance, BLUR / sizes, output=np.float32)
    return distance[tuple(slice(m, m + n) for (m, _), n in zip(margins, mask.shape, strict=True))]


def _roundness(parts: np.ndarray) -> float:
    """How much of the ellipse with its moments each part fills, averaged over the pixels."""
    places, axes = np.nonzero(parts), parts.ndim
    numbers = parts[places] - 1
    sizes = np.bincount(numbers)
    centred = [at - (np.bincount(numbers, at) / sizes)[numbers] for at in places]
    moments = np.array([[np.bincount(numbers, a * b) / sizes for a in centred] for b in centred])
    ball = math.pi ** (axes / 2) / math.gamma(axes / 2 + 1) * (axes + 2) ** (axes / 2)
    ellipses = ball * np.sqrt(np.linalg.det(moments.T + np.eye(axes) / 12))
    return float(np.average(sizes / ellipses, weights=sizes))
