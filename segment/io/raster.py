"""What a decoder returns, and the steps that every decoder shares."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from segment.errors import InputError
from segment.io.geometry import Geometry
from segment.limits import MAX_PIXELS

_MAX_SAMPLES = 4 * MAX_PIXELS


@dataclass(frozen=True)
class Raster:
    """A decoded file, still turned as it was stored.

    Attributes:
        pixels: The spatial axes (Z,) Y, X, then a channel axis if there are several channels.
        axes: The spatial axes in the order in which the file stores them.
        alpha: Opacity as uint8, or None if all is opaque.
        palette: RGB rows as uint8, if `pixels` are indices.
        orientation: The EXIF code that makes it upright.
        lossy: Whether the format blurs colours.
        stains: Each channel's name, or "", if the channels are separate measurements.
        geometry: Where the voxels of a medical scan lie.
        segment_names: Each value's name, if the file says that it holds segments.
        segment_colors: The colours that such a file gives them.
    """

    pixels: np.ndarray
    axes: str = "YX"
    alpha: np.ndarray | None = None
    palette: np.ndarray | None = None
    orientation: int = 1
    lossy: bool = False
    spacing: tuple[float, ...] | None = None
    unit: str | None = None
    icc_profile: bytes | None = None
    stains: tuple[str, ...] = ()
    geometry: Geometry | None = None
    segment_names: dict[int, str] = field(default_factory=dict)
    segment_colors: dict[int, tuple[int, int, int]] = field(default_factory=dict)

    @property
    def shape(self) -> tuple[int, ...]:
        """The spatial shape."""
        return self.pixels.shape[: len(self.axes)]

    def colors(self) -> np.ndarray:
        """The pixels, with indices looked up in the palette."""
        return self.pixels if self.palette is None else self.palette.take(self.pixels, axis=0)

    def turned(self, orientation: int) -> "Raster":
        """This raster after the turn or flip that an EXIF orientation asks for."""
        if orientation not in range(2, 9) or len(self.axes) != 2:
            return self
        return replace(
            self,
            pixels=_turn(self.pixels, orientation),
            alpha=None if self.alpha is None else _turn(self.alpha, orientation),
            spacing=self.spacing[::-1] if self.spacing and orientation > 4 else self.spacing,
        )


def _turn(array: np.ndarray, orientation: int) -> np.ndarray:
    # Moving whole pixels is several times faster than moving their channels one by one.
    rows = np.ascontiguousarray(array).reshape(*array.shape[:2], -1)
    whole = rows.view(f"V{rows.shape[2] * rows.itemsize}")[..., 0] if array.ndim == 3 else array
    if orientation > 4:
        whole = whole.T
    whole = whole[
        :: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1
    ]
    return np.ascontiguousarray(whole).view(array.dtype).reshape(whole.shape + array.shape[2:])


def full_scale(dtype: np.dtype) -> float:
    """The value that stands for white, or for opaque, in this type."""
    return float(np.iinfo(dtype).max) if dtype.kind in "iu" else 1.0


def to_bytes(values: np.ndarray) -> np.ndarray:
    """Values on their type's full scale, as uint8."""
    if values.dtype == np.uint8:
        return values
    scaled = np.nan_to_num(values * np.float32(255 / full_scale(values.dtype)))
    return scaled.round().clip(0, 255).astype(np.uint8)


def split_alpha(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """The colours, and the last channel as alpha unless it is opaque throughout."""
    alpha = np.ascontiguousarray(to_bytes(samples[..., -1]))
    colors = samples[..., 0] if samples.shape[-1] == 2 else samples[..., :-1]
    return colors, None if alpha.min() == 255 else alpha


def describe_size(shape: Sequence[int]) -> str:
    """A shape as people say it: width × height, then slices."""
    return "×".join(str(length) for length in reversed(shape))


def check_size(shape: Sequence[int], channels: int = 1) -> None:
    """Refuse a picture that is past the limits, before it is decoded."""
    pixels = math.prod(shape)
    if pixels == 0:
        raise InputError("the image has no pixels: save it again.")
    if pixels > MAX_PIXELS or pixels * channels > _MAX_SAMPLES:
        limit = min(MAX_PIXELS, _MAX_SAMPLES // channels)
        raise InputError(
            f"{describe_size(shape)} is over the limit of {limit:,} pixels: scale it down or crop."
        )


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in front of what is found wrong with its contents."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
