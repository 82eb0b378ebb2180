"""A first estimate of alpha, from colours sampled on both sides (after Wang and Cohen 2007)."""

import numpy as np
from scipy import ndimage

from segment.graph.grid import downsample_maximum

_SAMPLES = 6  # On each side, for each pixel.
_SPREAD = 4.5  # How far round a pixel they are sought, in distances to the nearest.
_NOISE = 0.015
_TOLERANCE = 0.01  # The variance of alpha at which confidence is a half.
_CELL = 3
_GOLDEN_ANGLE = 2.4
_CHUNK = 4096  # All the pairs of so many pixels fit the processor's cache.


def sample_alpha(
    guide: np.ndarray, pixels: np.ndarray, opaque: np.ndarray, clear: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Alpha at these flat indices, and the confidence in it, both from 0 to 1.

    Each pair of an opaque and a clear sample votes for the mixture of the two that is nearest to
    the pixel's colour, the more strongly the nearer that is.
    """
    if not (opaque.any() and clear.any()):
        return np.zeros(len(pixels), np.float32), np.zeros(len(pixels), np.float32)
    colors = guide.reshape(len(guide), -1)
    fronts, backs = _sample(opaque, pixels), _sample(clear, pixels)
    estimate = np.empty((2, len(pixels)), np.float32)
    for start in range(0, len(pixels), _CHUNK):
        part = slice(start, start + _CHUNK)
        seen = colors.take(pixels[part], axis=1)[:, None]
        front, back = (colors.take(side[:, part], axis=1) - seen for side in (fronts, backs))
        estimate[:, part] = _vote(front, back)
    return estimate[0], estimate[1]


def _sample(known: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """The known pixels nearest to points on a spiral round each pixel: (samples, pixels)."""
    numbers = np.arange(1, known.size + 1, dtype=np.int32).reshape(known.shape)
    cells = downsample_maximum(numbers * known, (_CELL, _CELL))
    down, across = ndimage.distance_transform_edt(
        cells == 0, return_distances=False, return_indices=True
    )
    height, width = cells.shape
    nearest = cells.take(down * width + across) - 1

    rows, columns = (v // _CELL for v in np.divmod(pixels.astype(np.int32), known.shape[1]))
    own = rows * width + columns
    distance = np.hypot(down.take(own) - rows, across.take(own) - columns, dtype=np.float32)
    turns = np.arange(_SAMPLES, dtype=np.float32)[:, None]
    radius = (distance + 1.5) * (turns * (_SPREAD / (_SAMPLES - 1)))
    angle = np.random.default_rng(0).random(len(pixels), np.float32) * 6.28 + _GOLDEN_ANGLE * turns
    rows = (rows + np.rint(radius * np.sin(angle)).astype(np.int32)).clip(0, height - 1)
    columns = (columns + np.rint(radius * np.cos(angle)).astype(np.int32)).clip(0, width - 1)
    return nearest.take(rows * width + columns)


def _vote(front: np.ndarray, back: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From samples less the pixel's colour, each (channels, samples, pixels)."""
    across = np.einsum("cfn,cbn->fbn", front, back)
    to_back = np.einsum("cbn,cbn->bn", back, back)
    along = to_back - across
    apart = np.einsum("cfn,cfn->fn", front, front)[:, None] - across + along + _NOISE**2 / 100
    alpha = (along / apart).clip(0, 1)
    misfit = to_back + _NOISE**2 + alpha * (alpha * apart - 2 * along)
    weight = 1 / (misfit * misfit)
    total = weight.sum(axis=(0, 1))
    mean = np.einsum("fbn,fbn->n", weight, alpha) / total
    alpha -= mean
    variance = np.einsum("fbn,fbn->n", weight, alpha * alpha + misfit / apart) / total
    return mean, _TOLERANCE / (variance + _TOLERANCE)
