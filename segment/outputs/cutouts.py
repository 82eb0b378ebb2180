"""The cut-outs of one segmentation, as finished files. Those of a stack are montages."""

from functools import cached_property
from threading import Lock

import numpy as np

from segment.colors import parse_color
from segment.graph.grid import dilate
from segment.io.photos import read_photo, to_display
from segment.io.raster import check_size, to_bytes
from segment.matting.fringe import Fringe, bounding_box, solve_fringe, widened
from segment.outputs.cutout_formats import FORMATS, Format
from segment.outputs.segmented import Segmented
from segment.render.backdrops import blurred, covering, flatten, plain
from segment.render.cutout import on_transparency
from segment.render.montage import montage
from segment.settings import Saving

_PNG = FORMATS[".png"]


class Cutouts:
    """The matte is solved when the first file needs it. Threads may share one of these."""

    def __init__(self, segmented: Segmented, saving: Saving) -> None:
        self._segmented, self._saving = segmented, saving
        self._lock = Lock()
        self._solved: tuple[np.ndarray, Fringe] | None = None

    def file(self, suffix: str) -> bytes:
        """All the objects together, in the format that has this suffix."""
        return self._finished(*self._together(), FORMATS[suffix.lower()])

    def alpha(self) -> bytes:
        """The matte as a grey PNG. It is never trimmed, so that it lies over the photo."""
        return _PNG.encode(self._opacity(*self._together()), None)

    def each(self) -> dict[int, bytes]:
        """A PNG for each object, by its value."""
        together, _ = self._together()
        labels = self._flat(self._segmented.result.labels)
        objects = np.unique(labels[together]).tolist()
        if len(objects) == 1:
            return {self._segmented.values[objects[0]]: self.file(".png")}
        files = {}
        for label in objects:
            mask = labels == label
            files[self._segmented.values[label]] = self._finished(mask, self._fringe(mask), _PNG)
        return files

    def _together(self) -> tuple[np.ndarray, Fringe]:
        with self._lock:
            if self._solved is None:
                mask = self._flat(self._segmented.foreground)
                self._solved = mask, self._fringe(mask)
            return self._solved

    def _fringe(self, mask: np.ndarray) -> Fringe:
        if self._saving.edge == "hard":
            return Fringe.empty(self._image)
        marks = self._segmented.marks
        return solve_fringe(self._image, mask, self._known, bool(marks and marks.trimap))

    @cached_property
    def _known(self) -> np.ndarray:
        """The marks, and the edges that the ROI or the photo's own transparency has drawn."""
        marks, labels = self._segmented.marks, self._flat(self._segmented.result.labels)
        known = self._flat(marks.array) != 0 if marks else np.zeros(labels.shape, bool)
        if not labels.all():
            known |= dilate(dilate(labels == 0))
        return known

    @cached_property
    def _image(self) -> np.ndarray:
        """The photo's own values where a picture file can hold them, with a channel axis."""
        photo = self._segmented.photo
        pixels = photo.pixels.reshape(*photo.shape, -1)
        is_plain = pixels.dtype in (np.uint8, np.uint16) and pixels.shape[-1] in (1, 3)
        return pixels if is_plain and not self._segmented.is_stack else self._flat(photo.display)

    def _opacity(self, mask: np.ndarray, fringe: Fringe) -> np.ndarray:
        opacity = fringe.opacity(mask, self._image.dtype)
        if (own := self._segmented.photo.alpha) is not None:
            own = self._flat(own)
            opacity[own == 0] = 0
            partial = (own > 0) & (own < 255)
            opacity[partial] = np.rint(opacity[partial] * (own[partial] / 255))
        return opacity

    def _finished(self, mask: np.ndarray, fringe: Fringe, kind: Format) -> bytes:
        background = self._saving.background or (None if kind.has_alpha else "white")
        image, profile = self._image, self._segmented.photo.icc_profile
        opacity = self._opacity(mask, fringe)
        if image.dtype == np.uint16 and not kind.has_16_bits:
            image = image.copy()
            fringe.recolor(image)
            # Instruments fill few of their 16 bits, and give grey pictures.
            image = to_display(image) if image.shape[-1] == 1 else to_bytes(image)
            opacity, fringe = to_bytes(opacity), Fringe.empty(image)
        if self._segmented.photo.pixels.shape == self._segmented.photo.shape:
            # A grey profile is valid in a grey file only.
            profile = profile if kind.has_16_bits and background in (None, "blur") else None
            image = image[..., :1] if profile else np.broadcast_to(image, (*mask.shape, 3))

        box = tuple(slice(0, length) for length in mask.shape)
        margins = [(0, 0), (0, 0)]
        if (margin := self._saving.trim) is not None and (tight := bounding_box(opacity)):
            box = widened(tight, margin, mask.shape)
            if background != "blur":
                margins = [
                    (margin - (inner.start - outer.start), margin - (outer.stop - inner.stop))
                    for inner, outer in zip(tight, box, strict=True)
                ]
                check_size([span.stop - span.start + 2 * margin for span in tight])
        picture = on_transparency(image, opacity, fringe, box, margins)
        if background == "blur":
            picture = flatten(picture, blurred(image, opacity, box))
        elif self._saving.backdrop_file:
            behind = read_photo(self._saving.backdrop_file)
            shown = behind.display[0] if len(behind.shape) == 3 else behind.display
            own = behind.icc_profile
            picture = flatten(picture, covering(shown, picture.shape[:2], own, profile))
        elif background:
            picture = flatten(picture, plain(parse_color(background), picture.shape[:2], profile))
        return kind.encode(picture, profile)

    def _flat(self, array: np.ndarray) -> np.ndarray:
        slices = self._segmented.slices
        return montage(array, slices) if slices else array
