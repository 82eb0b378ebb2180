"""Pixels of any type and any number of channels, as 8-bit RGB to look at."""

import numpy as np

from segment.colors import label_color

_RANGE_SAMPLES = 1_000_000
_CLIPPED_PERCENT = 0.05
_CHUNK = 1 << 16
_DIM = 1 / 8  # No photograph has a channel this much darker than another at its brightest.
_PAIR = (0, 255, 0), (255, 0, 255)
_VIVID_LABELS = 8


def to_display(channels: np.ndarray, stains: bool = False) -> np.ndarray:
    """Channels on the last axis, as uint8 RGB. Grey and colour of 8 bits stay as they are.

    Args:
        stains: The channels are separate measurements. As in a microscope's composite view,
            each gets its own range and its own tint.
    """
    count = channels.shape[-1]
    if channels.dtype == np.uint8 and count in (1, 3) and not stains:
        return channels if count == 3 else channels.repeat(3, axis=-1)
    pixels = channels.reshape(-1, count)
    sample = pixels[:: pixels.size // _RANGE_SAMPLES * 6 + 1]
    low, high = np.transpose([_range(channel) for channel in sample.T])
    if count == 3 and not stains and (high - low).min() >= _DIM * (high - low).max():
        low[:], high[:] = _range(sample)  # One range keeps a photograph's colours.
    shown = np.empty((len(pixels), 3), np.uint8)
    for start in range(0, len(pixels), _CHUNK):
        rows = slice(start, start + _CHUNK)
        shown[rows] = _tinted(_stretched(pixels[rows].T, low[:, None], high[:, None])).T
    return shown.reshape(*channels.shape[:-1], 3)


def _range(sample: np.ndarray) -> tuple[float, float]:
    """The range of the data, so that a few hot pixels do not darken the rest."""
    finite = sample[np.isfinite(sample)].astype(np.float64)
    if finite.size == 0:
        return 0.0, 0.0
    low, high = np.percentile(finite, (_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT))
    return (low, high) if low < high else (finite.min(), finite.max())


def _stretched(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """From 0 to 1, and 0 where there is no number."""
    scaled = np.subtract(values, low, dtype=np.result_type(values.dtype, np.float32), order="C")
    scaled /= np.where(high > low, high - low, 1).astype(scaled.dtype)
    if values.dtype.kind == "f":
        np.nan_to_num(scaled, copy=False, posinf=0)
    return scaled.clip(0, 1, out=scaled)


def _tinted(planes: np.ndarray) -> np.ndarray:
    """Planes from 0 to 1 as one or three from 0 to 255. The brightest shows, so none burns out."""
    if len(planes) in (1, 3):
        return (planes * 255).round()
    blend = np.zeros((3, planes.shape[1]), planes.dtype)
    for index, plane in enumerate(planes):
        tint = _PAIR[index] if len(planes) == 2 else label_color(index % _VIVID_LABELS + 1)
        np.maximum(blend, np.outer(np.array(tint) * 255 / max(tint), plane), out=blend)
    return blend.round()
