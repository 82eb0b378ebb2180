"""Splits a clump of round objects at its necks, by a watershed on the distance to its outline."""

import math

import numpy as np
from scipy import ndimage
from skimage.morphology import local_maxima, reconstruction
from skimage.segmentation import watershed

from segment.graph.grid import upsample

_NECK = 0.93  # A neck is at most this share as wide as the narrower object beside it,
_DENT = 0.3  # and narrower by this many pixels on each side.
_BLUR = 1.0
_MOST_ELONGATED = {2: 1.6, 3: 1.85}  # By the number of axes.
_FINE_ENOUGH = 20  # Cells in a radius.
_MOST_CELLS = 8_000_000


def split_clump(mask: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    """Number the objects in one connected component from 1, with 0 outside it.

    Whatever does not fall into round parts, such as a network of vessels, stays whole.
    """
    step = _step(mask)
    # An object that lies in one slice is a flat shape.
    extended = np.array(mask.shape) > step
    small, sizes = mask[(slice(None, None, step),) * mask.ndim], spacing[extended] / spacing.min()
    if len(sizes) < 2:
        return mask
    parts = _parts(small.squeeze(), sizes)
    if parts is None:
        return mask
    return upsample(parts.reshape(small.shape), (step,) * mask.ndim, mask.shape) * mask


def _step(mask: np.ndarray) -> int:
    """Thick shapes lose little on a coarser grid, and huge ones need it to bound the memory."""
    if mask.size < _FINE_ENOUGH**2:
        return 1
    faces = sum(np.count_nonzero(np.diff(np.pad(mask, 1), axis=at)) for at in range(mask.ndim))
    radius = mask.ndim * np.count_nonzero(mask) / faces
    return max(math.ceil((mask.size / _MOST_CELLS) ** (1 / mask.ndim)), int(radius / _FINE_ENOUGH))


def _parts(mask: np.ndarray, sizes: np.ndarray) -> np.ndarray | None:
    """A part for every cell, outside the mask too; or None to leave it whole."""
    inner = (slice(1, -1),) * mask.ndim
    distance = ndimage.distance_transform_edt(np.pad(mask, 1), sizes)
    depth = ndimage.gaussian_filter(distance, _BLUR / sizes, output=np.float32)[inner]
    # Peaks that a shallow saddle joins become one plateau, as in the h-maxima transform.
    plateaus = reconstruction(np.minimum(_NECK * depth, depth - _DENT), depth)
    peaks, count = ndimage.label(local_maxima(plateaus) & mask, np.ones((3,) * mask.ndim))
    if count < 2:
        return None
    parts = watershed(-depth, peaks, mask.ndim)
    elongated = _elongation(parts[mask], distance[inner][mask], sizes) > _MOST_ELONGATED[mask.ndim]
    return None if elongated else parts


def _elongation(parts: np.ndarray, depths: np.ndarray, sizes: np.ndarray) -> float:
    """The radius of a ball as large as a part, over that of the largest ball in it: the mean."""
    axes, counts = len(sizes), np.bincount(parts)[1:]
    ball = math.pi ** (axes / 2) / math.gamma(axes / 2 + 1)
    radii = (counts * sizes.prod() / ball) ** (1 / axes)
    inscribed = np.zeros(len(counts))
    np.maximum.at(inscribed, parts - 1, depths)
    return float(np.average(radii / inscribed, weights=counts))
