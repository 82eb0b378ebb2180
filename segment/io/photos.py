"""Read a photo or a stack: upright, at its full depth, and with its alpha set apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from segment.errors import InputError
from segment.io.decoding import count_pixels, decode
from segment.io.display import to_display
from segment.io.geometry import Geometry, place
from segment.io.raster import Raster, naming

_COLOR_NAMES = ("red", "green", "blue")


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
        stains: Each channel's name, or its number in the file from 1, if the channels are
            separate measurements and not a picture's grey or colours.
        geometry: Where the voxels of a medical scan lie.
        original: The colour picture that these channels were picked from, since marks may be
            painted on a copy of it.
    """

    pixels: np.ndarray
    shape: tuple[int, ...]
    alpha: np.ndarray | None = None
    spacing: tuple[float, ...] | None = None
    unit: str | None = None
    icc_profile: bytes | None = None
    orientation: int = 1
    stored_axes: str | None = None
    stains: tuple[str, ...] = ()
    geometry: Geometry | None = None
    original: "Photo | None" = None

    @property
    def channel_names(self) -> tuple[str, ...]:
        """A name for each channel."""
        count = self.pixels.reshape(*self.shape, -1).shape[-1]
        return self.stains or (_COLOR_NAMES if count == 3 else _numbered(("",) * count))

    @cached_property
    def display(self) -> np.ndarray:
        """The photo as uint8 RGB: an 8-bit picture as it is, and all else scaled by the data."""
        return to_display(self.pixels.reshape(*self.shape, -1), bool(self.stains))


def read_photo(path: Path, axes: str | None = None, channels: Sequence[str] | None = None) -> Photo:
    """Read a photo, a stack or a folder with a DICOM series.

    Args:
        axes: Such as "ZYX"; overrides what the file says.
        channels: The channels to keep, each by its name or by its number from 1.
    """
    with naming(path):
        photo = _upright(decode(path, axes))
        return _picked(photo, channels) if channels else photo


def decode_beside(path: Path, photo: Photo, blank: int | None = None) -> Raster:
    """Decode marks, a mask or truth. If both files are scans, it comes on the photo's grid.

    Args:
        blank: The unmarked value, if the file holds strokes; `place` says what that changes.
    """
    raster = decode(path, expected_axes=photo.stored_axes)
    if raster.geometry is None or photo.geometry is None:
        return raster
    channels = raster.pixels.reshape(*(1, *raster.shape)[-3:], -1)
    placed = [
        place(channel, raster.geometry, photo.geometry, (1, *photo.shape)[-3:], blank)
        for channel in np.moveaxis(channels, -1, 0)
    ]
    pixels = placed[0] if len(placed) == 1 else np.stack(placed, axis=-1)
    pixels = pixels if len(photo.shape) == 3 else pixels[0]
    return replace(raster, pixels=pixels, axes="ZYX"[-len(photo.shape) :], geometry=photo.geometry)


def photo_pixels(path: Path) -> int:
    """The number of pixels or voxels, from the header alone."""
    with naming(path):
        return count_pixels(path)


def _upright(stored: Raster) -> Photo:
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
        stains=_numbered(raster.stains),
        geometry=raster.geometry,
    )


def _numbered(names: Sequence[str]) -> tuple[str, ...]:
    """The names, or numbers unless the names tell all channels apart."""
    distinct = all(names) and len({name.casefold() for name in names}) == len(names)
    return tuple(names) if distinct else tuple(str(index + 1) for index in range(len(names)))


def _picked(photo: Photo, channels: Sequence[str]) -> Photo:
    names = photo.channel_names
    indices = {str(index + 1): index for index in range(len(names))}
    indices |= {name.casefold(): index for index, name in enumerate(names)}
    for channel in channels:
        if channel.casefold() not in indices:
            listed = ", ".join(dict.fromkeys([*_numbered(("",) * len(names)), *names]))
            raise InputError(f"it has no channel {channel!r}: give --channel one of {listed}.")
    picked = list(dict.fromkeys(indices[channel.casefold()] for channel in channels))
    if picked == list(range(len(names))):
        return photo
    return replace(
        photo,
        pixels=photo.pixels.take(picked if len(picked) > 1 else picked[0], axis=-1),
        icc_profile=None,
        stains=tuple(names[index] for index in picked),
        original=photo if names == _COLOR_NAMES else None,
    )
