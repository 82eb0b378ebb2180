"""Eigenvectors as heat maps."""

import numpy as np
from cmap import Colormap
from PIL import Image

from segment.render.indexed import indexed

_NO_SEGMENT = (128, 128, 128)
_SAMPLE = 50_000
_TAIL = 0.02


def heat_map(
    values: np.ndarray, labels: np.ndarray, limits: tuple[float, float], colormap: str
) -> Image.Image:
    """An indexed picture: 1..255 span `limits`, and 0 is grey, for pixels in no segment."""
    low, high = limits
    levels = np.subtract(values, low, dtype=np.float32)
    levels *= 254 / (high - low) if high > low else 0
    levels += 1.5
    # Unlike clip, fmax also disposes of NaN.
    np.fmin(np.fmax(levels, 1, out=levels), 255, out=levels)
    indices = levels.astype(np.uint8)
    indices *= labels != 0
    # cmap has matplotlib's tables, and takes a seventh of the time to import.
    ramp = Colormap(colormap)(np.linspace(0, 1, 255))[:, :3] * 255
    return indexed(indices, np.vstack([_NO_SEGMENT, ramp.round()]))


def published_heat_maps(
    indicator: np.ndarray, renormalized: np.ndarray, labels: np.ndarray, colormap: str
) -> list[Image.Image]:
    """Panels (c) and (d) as in the paper: (c) spans its whole range, and most pixels are high."""
    shown = indicator[labels != 0] if labels.any() else indicator
    sign = 1 if np.median(shown) >= shown.mean() else -1
    low, high = sorted((sign * shown.min(), sign * shown.max()))
    return [
        heat_map(sign * indicator, labels, (low, high), colormap),
        heat_map(sign * renormalized, labels, (-1, 1), colormap),
    ]


def heat_limits(values: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """A range that holds the bulk of every segment, however small, but not the spikes at marks."""
    values, labels = values.reshape(-1), labels.reshape(-1)
    # One pixel from each run of a label finds the segments that the regular sample steps over.
    run_starts = np.flatnonzero(labels[1:] != labels[:-1]) + 1
    regular = np.arange(0, labels.size, labels.size // _SAMPLE | 1)
    missed = ~np.isin(labels[run_starts], labels[regular])
    places = np.concatenate([regular, run_starts[missed]])
    values, labels = values[places], labels[places]
    ranges = [
        np.quantile(values[labels == label], (_TAIL, 1 - _TAIL))
        for label in np.unique(labels)
        if label
    ]
    return (float(np.min(ranges)), float(np.max(ranges))) if ranges else (0, 0)
