"""Pictures of the part of an image that is on screen, at the screen's size."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.measure import label as label_components

from segment.draw.brushes import brush_color
from segment.draw.marking import Marking, resized_values
from segment.errors import InputError
from segment.graph.grid import dilate
from segment.io.photos import Photo
from segment.marks.label_images import renumber
from segment.matting import matte
from segment.outputs.segmented import Segmented
from segment.outputs.views import Views
from segment.render.indexed import Colors, color_table, indexed
from segment.render.overlay import overlay, with_outlines
from segment.settings import Saving

_MOST_TAGS = 200
_RIM_OPACITY = 130
_EXTENT_SAMPLES = 1000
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

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def resampling(self) -> Image.Resampling:
        is_close = self.width >= _CRISP_ZOOM * (self.right - self.left)
        return Image.Resampling.NEAREST if is_close else Image.Resampling.BICUBIC

    def check(self, shape: tuple[int, ...]) -> None:
        inside = 0 <= self.top < self.bottom <= shape[0] and 0 <= self.left < self.right <= shape[1]
        if not (inside and 0 < self.width <= _LONGEST_SIDE and 0 < self.height <= _LONGEST_SIDE):
            raise InputError("That part of the image cannot be shown: reload the page.")

    def crop(self, array: np.ndarray) -> np.ndarray:
        return array[self.top : self.bottom, self.left : self.right]


class Screen:
    """Draws one photo and its results. `region` is where it is to be segmented."""

    def __init__(self, photo: Photo, region: np.ndarray | None, saving: Saving) -> None:
        self._photo, self._region, self._saving = photo, region, saving
        self._whole = Image.fromarray(photo.display)
        self._pixels = lru_cache(maxsize=4)(self._resized)

    def photo(self, window: Window) -> Image.Image:
        pixels = self._pixels(window)
        if self._region is not None:
            inside = self._sampler(window)(self._region).view(np.uint8)
            pixels = overlay(pixels, inside, {1: (255, 255, 255)}, tint=0)
        return self._finished(Image.fromarray(pixels), window)

    def result(
        self, view: str, window: Window, segmented: Segmented, tint: float, outlined: bool
    ) -> Image.Image:
        """`segmented` may be of a smaller copy of the photo."""
        if segmented.marks:
            colors = {label: brush_color(value) for label, value in segmented.values.items()}
            segmented = replace(segmented, marks=replace(segmented.marks, colors=colors))
        sample = self._sampler(window)
        views = Views(segmented, self._saving.colormap, sample, self._pixels(window))
        if view == "overlay":
            return self._finished(views.overlay(tint, outlined), window)
        is_cutout = view == "cutout"
        picture = self._cutout(window, segmented) if is_cutout else getattr(views, view)()
        if outlined:
            labels = sample(segmented.result.labels)
            picture = with_outlines(picture, labels, segmented.colors, segmented.background)
        return self._finished(picture, window) if is_cutout else picture

    def _cutout(self, window: Window, segmented: Segmented) -> Image.Image:
        """A close-up is matted at the photo's own size, as the file is, and then enlarged."""
        width, height = window.right - window.left, window.bottom - window.top
        own = replace(window, width=min(window.width, width), height=min(window.height, height))
        sample, pixels = self._sampler(own), self._pixels(own)
        opacity = sample(segmented.foreground)
        if self._saving.edge == "matte" and segmented.marks:
            found = matte(pixels, opacity, marks=sample(segmented.marks.array))
            pixels, opacity = found.foreground, found.alpha
        picture = Image.fromarray(np.dstack([pixels, np.rint(255 * opacity).astype(np.uint8)]))
        return picture.resize(window.size, window.resampling)

    def _sampler(self, window: Window) -> Callable[[np.ndarray], np.ndarray]:
        """Takes the window's pixels from an array that covers the photo, at any size."""
        height, width = self._photo.shape
        rows = _centres(window.top, window.bottom, window.height) / height
        columns = _centres(window.left, window.right, window.width) / width

        def sample(array: np.ndarray) -> np.ndarray:
            array = array.take((rows * array.shape[0]).astype(int), axis=0)
            return array.take((columns * array.shape[1]).astype(int), axis=1)

        return sample

    def _resized(self, window: Window) -> np.ndarray:
        box, size = (window.left, window.top, window.right, window.bottom), window.size
        return np.asarray(self._whole.resize(size, window.resampling, box, reducing_gap=1.5))

    def _finished(self, picture: Image.Image, window: Window) -> Image.Image:
        """With the photo's own transparency and colour profile."""
        if self._photo.alpha is not None:
            opacity = self._sampler(window)(self._photo.alpha)
            if picture.mode == "RGBA":
                opacity = np.minimum(opacity, np.asarray(picture.getchannel("A")))
            picture.putalpha(Image.fromarray(opacity))
        is_color = self._photo.pixels.ndim == 3
        picture.info["icc_profile"] = self._photo.icc_profile if is_color else None
        return picture


def object_extents(segmented: Segmented, shape: tuple[int, ...]) -> dict[int, list[float]]:
    """The box round each object, by value, in the pixels of a photo of this shape."""
    labels = segmented.result.labels
    labels = labels[:: (step := max(labels.shape) // _EXTENT_SAMPLES + 1), ::step]
    down, across = np.divide(shape, labels.shape).tolist()
    extents = {}
    for label, found in enumerate(ndimage.find_objects(labels), start=1):
        if found and label != segmented.background:
            rows, columns = found
            edges = (
                columns.start * across,
                rows.start * down,
                columns.stop * across,
                rows.stop * down,
            )
            extents[segmented.values[label]] = [round(edge, 1) for edge in edges]
    return extents


def draw_marks(marking: Marking, window: Window) -> tuple[Image.Image, list[list[float]]]:
    """Every marked pixel, on transparency, and the x, y and value of a tag on each mark."""
    values = resized_values(window.crop(marking.values), marking.unmarked, window.size[::-1])
    labels = sorted(marking.objects.keys() - {marking.unmarked})
    numbered, meanings = renumber(values, labels, marking.unmarked)
    picture = _rimmed(numbered, {label: brush_color(value) for label, value in meanings.items()})
    rows, columns = _middles(numbered)
    xs = _centres(window.left, window.right, window.width)[columns].round(1).tolist()
    ys = _centres(window.top, window.bottom, window.height)[rows].round(1).tolist()
    return picture, list(map(list, zip(xs, ys, values[rows, columns].tolist(), strict=True)))


def _rimmed(marks: np.ndarray, colors: Colors) -> Image.Image:
    """The dark rim keeps a mark visible on a part of the photo that has its colour."""
    rim = max(colors, default=0) + 1
    table = np.insert(color_table({**colors, rim: (0, 0, 0)}), 3, 255, axis=1)
    table[[0, rim], 3] = 0, _RIM_OPACITY
    indices = marks.astype(np.min_scalar_type(rim))
    indices[dilate(marks != 0) & (marks == 0)] = rim
    if indices.dtype != np.uint8:
        return Image.fromarray(table[indices])
    picture = indexed(indices, table[:, :3])
    picture.info["transparency"] = table[:, 3].tobytes()
    return picture


def _middles(marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and column of a pixel amid each of the largest connected marks."""
    places = np.flatnonzero(marks != 0)
    owners = label_components(marks).ravel()[places]
    areas = np.bincount(owners)[1:]
    medians = np.argsort(owners, kind="stable")[areas.cumsum() - (areas + 1) // 2]
    medians = medians[np.argsort(-areas, kind="stable")[:_MOST_TAGS]]
    # The median pixel may lie at either end of its run within the row.
    runs = places - np.arange(len(places)) + np.diff(owners, prepend=0).astype(bool).cumsum()
    first, last = (np.searchsorted(runs, runs[medians], side) for side in ("left", "right"))
    return np.divmod(places[(first + last - 1) // 2], marks.shape[1])


def _centres(start: int, stop: int, count: int) -> np.ndarray:
    return start + (np.arange(count) + 0.5) * (stop - start) / count
