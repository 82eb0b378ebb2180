"""The pictures of one segmentation. Those of a stack are montages of its slices."""

import math
from collections.abc import Callable

import numpy as np
from PIL import Image

from segment.outputs.segmented import Segmented
from segment.render.heat import heat_limits, heat_map, published_heat_maps
from segment.render.lines import line_width
from segment.render.montage import montage
from segment.render.overlay import TINT, constraints, overlay
from segment.render.strip import strip
from segment.settings import Saving

_THUMBNAIL_SIDE = 640


class Views:
    """Draws each picture when it is asked for.

    Args:
        window: Cuts the part to be shown out of an array of the photo's shape.
        pixels: The photo within that window, as uint8 RGB.
    """

    def __init__(
        self,
        segmented: Segmented,
        colormap: str = Saving.colormap,
        window: Callable[[np.ndarray], np.ndarray] | None = None,
        pixels: np.ndarray | None = None,
    ):
        self._segmented, self._colormap = segmented, colormap
        self._window = window
        self._photo = self._flat(segmented.photo.display) if pixels is None else pixels
        self._labels = self._flat(segmented.result.labels)
        self._points = bool(segmented.marks and segmented.marks.prompts.points)
        is_grey = segmented.photo.pixels.shape == segmented.photo.shape
        self.profile = None if is_grey else segmented.photo.icc_profile

    def overlay(self, tint: float = TINT, outlined: bool = True) -> Image.Image:
        return self._profiled(self.overlay_pixels(tint, outlined))

    def overlay_pixels(self, tint: float = TINT, outlined: bool = True) -> np.ndarray:
        """For a file, which needs no second copy as a picture."""
        colors, background = self._segmented.colors, self._segmented.background
        return overlay(self._photo, self._labels, colors, background, tint, outlined)

    def thumbnail(self) -> Image.Image:
        """A small overlay."""
        step = math.ceil(max(self._labels.shape) / _THUMBNAIL_SIDE)
        photo = np.asarray(Image.fromarray(self._photo).reduce(step))
        colors, background = self._segmented.colors, self._segmented.background
        return self._profiled(overlay(photo, self._labels[::step, ::step], colors, background))

    def indicator(self) -> Image.Image:
        result = self._segmented.result
        limits = heat_limits(result.indicator, result.labels)
        return heat_map(self._flat(result.indicator), self._labels, limits, self._colormap)

    def renormalized(self) -> Image.Image:
        values = self._flat(self._segmented.result.renormalized)
        return heat_map(values, self._labels, (-1, 1), self._colormap)

    def constraints(self) -> Image.Image:
        radius = 2.5 * line_width(self._labels.shape) if self._points else 0
        return constraints(self._photo, self._marks(), self._segmented.colors, radius)

    def strip(self) -> list[Image.Image]:
        """The paper's five panels."""
        result = self._segmented.result
        vectors = self._flat(result.indicator), self._flat(result.renormalized)
        heat_maps = published_heat_maps(*vectors, self._labels, self._colormap)
        colors = self._segmented.colors
        return strip(self._photo, self._marks(), self._points, heat_maps, self._labels, colors)

    def _profiled(self, pixels: np.ndarray) -> Image.Image:
        picture = Image.fromarray(pixels)
        picture.info["icc_profile"] = self.profile
        return picture

    def _marks(self) -> np.ndarray:
        marks = self._segmented.marks
        return self._flat(marks.array) if marks else np.zeros_like(self._labels)

    def _flat(self, array: np.ndarray) -> np.ndarray:
        if self._window:
            return self._window(array)
        slices = self._segmented.slices
        return montage(array, slices) if slices else array
