"""The pictures of one segmentation. Those of a stack are montages of its slices."""

import math
from collections.abc import Callable

import numpy as np
from PIL import Image

from segment.outputs.segmented import Segmented
from segment.render.cutout import cutout
from segment.render.heat import heat_limits, heat_map, published_heat_maps
from segment.render.lines import line_width
from segment.render.montage import montage
from segment.render.overlay import constraints, overlay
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
        self._flat = window or self._whole
        self._photo = self._flat(segmented.photo.display) if pixels is None else pixels
        self._labels = self._flat(segmented.result.labels)
        self._points = bool(segmented.marks and segmented.marks.prompts.points)
        self._is_grey = segmented.photo.pixels.shape == segmented.photo.shape

    def overlay(self) -> Image.Image:
        return self._tinted(self._photo, self._labels)

    def thumbnail(self) -> Image.Image:
        """A small overlay."""
        step = math.ceil(max(self._labels.shape) / _THUMBNAIL_SIDE)
        photo = np.asarray(Image.fromarray(self._photo).reduce(step))
        return self._tinted(photo, self._labels[::step, ::step])

    def cutout(self) -> Image.Image:
        photo = self._segmented.photo
        mask = self._labels == self._segmented.object_label
        picture = cutout(
            self._photo, mask, None if photo.alpha is None else self._flat(photo.alpha)
        )
        if self._is_grey and photo.icc_profile:
            picture = picture.convert("LA")  # A grey profile is valid in a grey file only.
        picture.info["icc_profile"] = photo.icc_profile
        return picture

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

    def _tinted(self, photo: np.ndarray, labels: np.ndarray) -> Image.Image:
        picture = overlay(photo, labels, self._segmented.colors)
        picture.info["icc_profile"] = None if self._is_grey else self._segmented.photo.icc_profile
        return picture

    def _marks(self) -> np.ndarray:
        marks = self._segmented.marks
        return self._flat(marks.array) if marks else np.zeros_like(self._labels)

    def _whole(self, array: np.ndarray) -> np.ndarray:
        slices = self._segmented.slices
        return montage(array, slices) if slices else array
