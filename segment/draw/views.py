"""Pictures of the part of an image that is on screen, at the screen's size."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image

from segment.draw.brushes import brush_color
from segment.draw.saved_marks import SavedMarks
from segment.errors import InputError
from segment.graph.resizing import resize_marks, resize_nearest
from segment.io.photos import Photo
from segment.marks.label_images import renumber
from segment.outputs.segmented import Segmented
from segment.outputs.views import Views
from segment.render.indexed import colorize

_LONGEST_SIDE = 4096
_CRISP_ZOOM = 6
"""From this enlargement on, the user is looking at single pixels."""


@dataclass(frozen=True)
class Window:
    """A box of the image, to be drawn `width` by `height`."""

    left: int
    top: int
    right: int
    bottom: int
    width: int
    height: int

    def check(self, shape: tuple[int, ...]) -> None:
        inside = 0 <= self.top < self.bottom <= shape[0] and 0 <= self.left < self.right <= shape[1]
        if not (inside and 0 < self.width <= _LONGEST_SIDE and 0 < self.height <= _LONGEST_SIDE):
            raise InputError("That part of the image cannot be shown: reload the page.")

    def crop(self, array: np.ndarray) -> np.ndarray:
        return array[self.top : self.bottom, self.left : self.right]

    def sample(self, array: np.ndarray) -> np.ndarray:
        return resize_nearest(self.crop(array), (self.height, self.width))


class Screen:
    """Draws one photo, its marks and its results."""

    def __init__(self, photo: Photo, colormap: str) -> None:
        self._colormap = colormap
        self._whole = Image.fromarray(photo.display)
        self._profile = photo.icc_profile if photo.pixels.ndim == 3 else None
        self._pixels = lru_cache(maxsize=4)(self._resized)

    def photo(self, window: Window) -> Image.Image:
        return self._profiled(Image.fromarray(self._pixels(window)))

    def result(self, view: str, window: Window, segmented: Segmented) -> Image.Image:
        return getattr(
            Views(segmented, self._colormap, window.sample, self._pixels(window)), view
        )()

    def _resized(self, window: Window) -> np.ndarray:
        is_close = window.width >= _CRISP_ZOOM * (window.right - window.left)
        picture = self._whole.resize(
            (window.width, window.height),
            Image.Resampling.NEAREST if is_close else Image.Resampling.BICUBIC,
            (window.left, window.top, window.right, window.bottom),
            reducing_gap=1.5,
        )
        return np.asarray(picture)

    def _profiled(self, picture: Image.Image) -> Image.Image:
        picture.info["icc_profile"] = self._profile
        return picture


def draw_saved(saved: SavedMarks, window: Window) -> Image.Image:
    """The saved marks, on transparency."""
    numbered, values = renumber(window.crop(saved.values), list(saved.labels), saved.unmarked)
    numbered = resize_marks(numbered, (window.height, window.width))
    picture = colorize(numbered, {label: brush_color(value) for label, value in values.items()})
    picture.putalpha(Image.fromarray(numbered != 0))
    return picture
