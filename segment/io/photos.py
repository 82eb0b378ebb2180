"""Read a photo or a stack: upright, at its full depth, and with its alpha set apart."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from segment.colors import label_color
from segment.io.decoding import count_pixels, decode
from segment.io.raster import naming

_RANGE_SAMPLES = 1_000_000
_CLIPPED_PERCENT = 0.05


@dataclass(frozen=True, eq=False)
class Photo:
    """A picture or a stack to be segmented.

    Attributes:
        pixels: The spatial axes, then a channel axis if there are several channels.
        shape: The spatial shape, (Z,) Y, X.
        alpha: Opacity as uint8, or None if all is opaque.
        spacing: The step along each spatial axis, if the file has it.
        unit: The unit of `spacing`.
        icc_profile: The colour profile, if it describes `pixels`.
        orientation: The EXIF orientation that was applied.
        stored_axes: The spatial axes in the file's order, which its marks are taken to share.
    """

    pixels: np.ndarray
    shape: tuple[int, ...]
    alpha: np.ndarray | None = None
    spacing: tuple[float, ...] | None = None
    unit: str | None = None
    icc_profile: bytes | None = None
    orientation: int = 1
    stored_axes: str | None = None

    @cached_property
    def display(self) -> np.ndarray:
        """The photo as uint8 RGB: 8-bit data as it is, other types scaled by the data."""
        return to_display(self.pixels.reshape(*self.shape, -1))


def read_photo(path: Path, axes: str | None = None) -> Photo:
    """Read a photo or a stack; `axes`, such as "ZYX", overrides what a TIFF or .npy file says."""
    with naming(path):
        stored = decode(path, axes)
    raster = stored.turned(stored.orientation)
    pixels = raster.colors()
    pixels = np.ascontiguousarray(pixels, dtype=pixels.dtype.newbyteorder("="))
    profile_space = {(): b"GRAY", (3,): b"RGB "}.get(pixels.shape[len(raster.shape) :])
    profile = raster.icc_profile
    return Photo(
        pixels=pixels,
        shape=raster.shape,
        alpha=raster.alpha,
        spacing=raster.spacing,
        unit=raster.unit,
        icc_profile=profile if profile and profile[16:20] == profile_space else None,
        orientation=stored.orientation,
        stored_axes=raster.axes,
    )


def photo_pixels(path: Path) -> int:
    """The number of pixels or voxels, from the header alone."""
    with naming(path):
        return count_pixels(path)


def to_display(channels: np.ndarray) -> np.ndarray:
    """Any number of channels on the last axis, as uint8 RGB."""
    count = channels.shape[-1]
    if count in (1, 3):
        scaled = channels if channels.dtype == np.uint8 else _stretch(channels)
        return scaled if count == 3 else scaled.repeat(3, axis=-1)
    # As in a microscope's composite view, each channel has its own range and its own tint.
    tints = [(0, 255, 0), (255, 0, 255)] if count == 2 else map(label_color, range(1, count + 1))
    blend = np.zeros((*channels.shape[:-1], 3), np.float32)
    for index, tint in enumerate(tints):
        blend += _stretch(channels[..., index, None]) * np.array(tint, np.float32)
    return _stretch(blend)


def _stretch(values: np.ndarray) -> np.ndarray:
    """The range of the data as 0 to 255, so that a few hot pixels do not darken the rest."""
    sample = values.flat[:: values.size // _RANGE_SAMPLES * 6 + 1].astype(np.float64)
    sample = sample[np.isfinite(sample)]
    if sample.size == 0:
        return np.zeros(values.shape, np.uint8)
    low, high = np.percentile(sample, (_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT))
    if low == high:
        low, high = sample.min(), sample.max()
    scaled = np.subtract(values, low, dtype=np.result_type(values.dtype, np.float32))
    scaled /= (high - low) or 1
    np.nan_to_num(scaled, copy=False, posinf=0)
    np.clip(scaled, 0, 1, out=scaled)
    scaled *= 255
    return scaled.round(out=scaled).astype(np.uint8)
