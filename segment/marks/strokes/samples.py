"""Compare a marks file with its photo at a few thousand places, whatever their sizes."""

from dataclasses import replace

import numpy as np

from segment.errors import InputError
from segment.io.photos import Photo
from segment.io.raster import Raster, to_bytes
from segment.marks.strokes.painted import distance, gather, pack

ALIKE = 24
"""How far two colours may be apart and still pass for the same."""

_SAMPLE_SIZE = 12_000
_FEW_COLORS = 32


class Samples:
    """The same places in a marks file and in its photo, where the photo is visible."""

    def __init__(self, raster: Raster, photo: Photo) -> None:
        height, width = int(np.prod(raster.shape[:-1])), raster.shape[-1]
        down, across = np.random.default_rng(0).random((2, _SAMPLE_SIZE))
        where = (down * height).astype(int) * width + (across * width).astype(int)
        row, column = np.divmod(where, width)
        photo_height, photo_width = int(np.prod(photo.shape[:-1])), photo.shape[-1]
        in_photo = ((row + 0.5) * photo_height / height).astype(int) * photo_width
        in_photo += ((column + 0.5) * photo_width / width).astype(int)
        if photo.alpha is not None and (visible := photo.alpha.ravel()[in_photo] == 255).any():
            where, in_photo = where[visible], in_photo[visible]
        picked = raster.pixels.reshape(height * width, *raster.pixels.shape[len(raster.shape) :])
        self.where = where
        self.marks = as_rgb(replace(raster, pixels=picked[where][None], axes="YX"))[0].T
        self.photo = gather(photo.display, in_photo)
        self.clear = 0.0 if raster.alpha is None else (raster.alpha.ravel()[where] < 250).mean()

    def likeness(self) -> float:
        """The share of places at which the marks look like the photo."""
        return float((distance(self.marks, self.photo) <= ALIKE).mean())

    def is_varied(self) -> bool:
        """Whether the marks have as many colours as a photo would."""
        return len(np.unique(pack(self.marks))) >= _FEW_COLORS

    def is_exact_copy(self) -> bool:
        """Whether the marks repeat the photo, and not just its commonest colour."""
        same = (self.marks == self.photo).all(axis=0)
        varied = pack(self.marks[:, same])
        return bool(same.mean() > 0.7 and (varied != np.median(varied)).mean() > 0.02)


def as_rgb(raster: Raster) -> np.ndarray:
    """The colours as uint8 RGB, with the slices of a stack one below the other."""
    colors = raster.colors()
    channels = colors.reshape(-1, raster.shape[-1], colors.size // int(np.prod(raster.shape)))
    if channels.shape[2] not in (1, 3):
        raise InputError(f"it has {channels.shape[2]} channels: save marks as grey, RGB or RGBA.")
    # Programs that keep 8-bit colours in a wider type do not use its range.
    narrow = channels.dtype != np.uint8 and 1 < channels.max() <= 255
    channels = channels.astype(np.uint8) if narrow else to_bytes(channels)
    return channels if channels.shape[2] == 3 else channels.repeat(3, axis=2)
