"""Where alpha is unknown: along the mask's boundary, and wherever colour disputes the mask.

Colours are learned deep on each side of the boundary. A strand or a gap that the mask has missed
has the other side's colour, and a mixture has a colour that neither side has.
"""

import math

import numpy as np
from scipy import ndimage

from segment.graph.channels import without_shading
from segment.graph.grid import dilate, upsample
from segment.matting.crispness import beside_crisp_edge
from segment.parameters.matting import BAND

_STRIDE = 3  # Colours are learned from every third row and column.
_SPARSE = (slice(None, None, _STRIDE),) * 2
_TILES = 6  # Each has its own histograms; so many lie along the longer side.
_BINS = (12, 18, 18)  # Of brightness, and of two axes of colour.
_BLUR = 0.6  # In bins.
_TINY = 1e-12


def find_band(guide: np.ndarray, share: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """True where alpha is to be solved: two cells each side of a crisp edge, and more in fur.

    Args:
        guide: Colours from 0 to 1, (channels, height, width).
        share: How much of each cell the mask covers.
        fixed: Where the mask is certain.
    """
    mask, opaque, clear = share > 0.5, share == 1, share == 0
    boundary = dilate(~clear) & dilate(~opaque)
    if not (boundary.any() and mask.any()):
        return np.zeros_like(mask)
    near = dilate(boundary)
    # The middle of a narrow part stays known, or nothing would hold it up; so does all of a part
    # that is too thin for the cells.
    rim = boundary | (near & dilate(~near))
    rim &= (clear | _grow(opaque & ~boundary, 3)) & (opaque | _grow(clear & ~boundary, 3))

    size = math.sqrt(np.count_nonzero(mask))
    depth = (ndimage.distance_transform_edt(~near[_SPARSE]) * _STRIDE + 1) / size
    disputed = _disputed(guide, mask, fixed, depth.astype(np.float32), size)
    # A beak or a finger has too few pixels for its colour to be learned.
    is_limb = ~clear & ~_thick_parts(mask, BAND.limb * size)
    # Shading, a bezel or a shadow along a crisp edge only looks like a mixture.
    is_no_strand = mask | _thick_parts(disputed, _STRIDE)
    disputed &= ~(fixed | is_limb | (is_no_strand & beside_crisp_edge(guide, mask, BAND.crisp)))
    density = ndimage.gaussian_filter(disputed, BAND.margin * size, output=np.float32, truncate=2.5)
    wide = (density > BAND.density) & ~is_limb
    band = rim | (wide & _joined(wide | near, boundary))
    return band & ~(fixed & (opaque | clear))


def without_ghosts(alpha: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Clear the patches that are cut off from the mask: they only have the object's colour."""
    visible = _grow(alpha > BAND.visible, 2)  # A faint strand may be broken.
    return alpha * ~(visible & ~_joined(visible, share > 0))


def _grow(mask: np.ndarray, cells: int) -> np.ndarray:
    for _ in range(cells):
        mask = dilate(mask)
    return mask


def _disputed(
    guide: np.ndarray, mask: np.ndarray, fixed: np.ndarray, depth: np.ndarray, size: float
) -> np.ndarray:
    """Where the colour is much likelier on the other side, or is rare and near the boundary."""
    bins, shape = _bins(guide)
    weights = np.where(fixed[_SPARSE], 1, np.minimum(depth / BAND.depth, 1) ** 2)
    sides = ~mask[_SPARSE], mask[_SPARSE]
    own = np.stack([_histograms(bins[_SPARSE], weights * side, shape) for side in sides])
    # In clutter the two sides share colours, and following them would raise ghosts.
    confusion = (own.prod(axis=0) / (own.sum(axis=0) + _TINY)).sum(axis=-1, keepdims=True)
    limits = np.array(BAND.confusion, np.float32)[:, None, None]
    trust = np.exp(-np.square(confusion / limits).clip(max=20))
    support = (own / trust - BAND.odds * own[::-1]) * (own.shape[-1] / BAND.rare)
    support[trust[..., 0] < 0.1] = 1
    needed = upsample(1 / (1 + (depth / BAND.reach) ** 3), (_STRIDE, _STRIDE), mask.shape)
    support = support.take(bins + mask * np.int32(own[0].size))
    # What is too thick for a strand or a gap, the segmentation has seen and decided.
    return (support < needed) & ~_thick_parts(support < 0, BAND.thickest * size)


def _bins(guide: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """Each cell's flat index in a histogram of place and colour, and that histogram's shape."""
    tile = math.ceil(max(guide.shape[1:]) / _TILES)
    shape = [math.ceil(length / tile) for length in guide.shape[1:]]
    rows, columns = (np.arange(length, dtype=np.int32) // tile for length in guide.shape[1:])
    bins = np.add.outer(rows * shape[1], columns)
    axes = without_shading(np.vstack([guide.mean(axis=0, keepdims=True), np.diff(guide, axis=0)]))
    for values, count in zip(axes, _BINS, strict=False):
        low, high = np.quantile(values[::7, ::7], (0.002, 0.998)).tolist()
        values -= low
        values *= count / max(high - low, 0.1)
        bins *= count
        bins += values.clip(0, count - 1, out=values).astype(np.int32)
        shape.append(count)
    return bins, shape


def _histograms(bins: np.ndarray, weights: np.ndarray, shape: list[int]) -> np.ndarray:
    """The distribution of colour in and round each tile: (tiles, bins)."""
    sums = np.bincount(bins.ravel(), weights.ravel(), math.prod(shape))
    counts = sums.astype(np.float32).reshape(shape)
    for axis, length in enumerate(shape):
        places = np.arange(length, dtype=np.float32)
        apart = np.abs(places[:, None] - places)
        kernel = np.exp(-apart) if axis < 2 else np.exp(-0.5 * (apart / _BLUR) ** 2) * (apart < 3)
        counts = np.tensordot(counts, kernel, (0, 0))  # This also moves the axis to the end.
    counts = counts.reshape(shape[0] * shape[1], -1)
    return counts / (counts.sum(axis=1, keepdims=True) + _TINY)


def _thick_parts(cells: np.ndarray, thickness: float) -> np.ndarray:
    """The morphological opening by a square of about this side, and a little round it."""
    side = 2 * math.ceil(thickness / _STRIDE / 2) + 1
    cores = ndimage.minimum_filter(cells[_SPARSE], side)
    reach = side + 2 + side // 4 * 2
    return upsample(ndimage.maximum_filter(cores, reach), (_STRIDE, _STRIDE), cells.shape)


def _joined(cells: np.ndarray, boundary: np.ndarray) -> np.ndarray:
    """The components that reach the boundary. A white label on a white backdrop is no hole."""
    components, count = ndimage.label(cells)
    reaches = np.zeros(count + 1, bool)
    reaches[components[boundary]] = True
    return reaches.take(components)
