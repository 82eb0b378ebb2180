"""The cut-outs of one segmentation, as finished files. Those of a stack are montages."""

from dataclasses import replace
from functools import cached_property
from threading import Lock

import numpy as np
from scipy import ndimage

from segment.colors import parse_color
from segment.graph.grid import Index, bounding_box, dilate
from segment.io.photos import read_photo, to_display
from segment.io.raster import check_size, to_bytes
from segment.matting.fringe import Fringe, solve_fringe, surroundings, widened
from segment.outputs.cutout_formats import FORMATS, Format
from segment.outputs.segmented import Segmented
from segment.render.backdrops import blurred, covering, flatten, plain
from segment.render.cutout import Cutout
from segment.render.montage import montage
from segment.settings import Saving

_PNG = FORMATS[".png"]


class Cutouts:
    """The matte is solved when the first file needs it. Threads may share one of these."""

    def __init__(self, segmented: Segmented, saving: Saving) -> None:
        self._segmented, self._saving = segmented, saving
        self._lock = Lock()
        self._all: Cutout | None = None

    def file(self, suffix: str) -> bytes:
        """All the objects together, in the format that has this suffix."""
        return self._finished(self._together(), FORMATS[suffix.lower()])

    def alpha(self) -> bytes:
        """The matte as a grey PNG. It is never trimmed, so that it lies over the photo."""
        return _PNG.encode(self._together().opacity, None)

    def each(self) -> dict[int, bytes]:
        """A PNG for each object that has any pixel, by its value."""
        segmented = self._segmented
        if len(segmented.objects) == 1:
            return {segmented.values[segmented.object_label]: self.file(".png")}
        labels, foreground = self._flat(segmented.result.labels), self._flat(segmented.foreground)
        known, files = self._known(), {}
        for label, box in enumerate(ndimage.find_objects(labels), start=1):
            if box is not None and label != segmented.background:
                window = surroundings(box, labels.shape)
                mask = labels[window] == label
                others = foreground[window] & ~dilate(dilate(mask))
                cutout = self._cut(window, mask, known[window] | others)
                files[segmented.values[label]] = self._finished(cutout, _PNG)
        return files

    def _together(self) -> Cutout:
        with self._lock:
            if self._all is None:
                mask = self._flat(self._segmented.foreground)
                self._all = self._cut(_whole(mask), mask, self._known())
            return self._all

    def _cut(self, window: Index, mask: np.ndarray, known: np.ndarray) -> Cutout:
        marks, image = self._segmented.marks, self._image
        if self._saving.edge == "hard":
            fringe = Fringe.empty(image)
        else:
            fringe = solve_fringe(image[window], mask, known, bool(marks and marks.trimap))
        opacity = fringe.opacity(mask, image.dtype)
        if self._segmented.photo.alpha is not None:
            own = self._flat(self._segmented.photo.alpha)[window]
            seen_through = (own < 255) & (opacity > 0)
            opacity[seen_through] = np.rint(opacity[seen_through] * (own[seen_through] / 255))
        return Cutout(image, window, opacity, fringe)

    def _known(self) -> np.ndarray:
        """The marks, and the edges that the ROI or the photo's own transparency has drawn."""
        marks, labels = self._segmented.marks, self._flat(self._segmented.result.labels)
        known = self._flat(marks.array) != 0 if marks else np.zeros(labels.shape, bool)
        return known if labels.all() else known | dilate(dilate(labels == 0))

    @cached_property
    def _image(self) -> np.ndarray:
        """The photo's own values where a picture file can hold them, with a channel axis."""
        photo = self._segmented.photo
        pixels = photo.pixels.reshape(*photo.shape, -1)
        is_picture = pixels.shape[-1] == 1 or (pixels.shape[-1] == 3 and not photo.stains)
        if is_picture and pixels.dtype in (np.uint8, np.uint16) and not self._segmented.is_stack:
            return pixels
        return self._flat(photo.display)

    def _finished(self, cutout: Cutout, kind: Format) -> bytes:
        background = self._saving.background or (None if kind.has_alpha else "white")
        photo = self._segmented.photo
        if cutout.image.dtype == np.uint16 and not kind.has_16_bits:
            cutout = _in_bytes(cutout)
        profile = photo.icc_profile
        if photo.pixels.shape == photo.shape:
            # A grey picture is written as RGB, unless it has a profile, which needs a grey file.
            profile = profile if kind.has_grey and background in (None, "blur") else None
            cutout = cutout.with_channels(1 if profile else 3)

        frame = self._frame(cutout)
        picture = cutout.on_transparency(frame)
        if background == "blur":
            picture = flatten(picture, blurred(cutout.image[frame], picture[..., -1]))
        elif self._saving.backdrop_file:
            picture = flatten(picture, covering(*self._backdrop, picture.shape[:2], profile))
        elif background:
            picture = flatten(picture, plain(parse_color(background), picture.shape[:2], profile))
        return kind.encode(picture, profile)

    def _frame(self, cutout: Cutout) -> Index:
        """What the file shows. A margin may pass the photo's edge, unless the photo is behind."""
        if (margin := self._saving.trim) is None or not cutout.opacity.any():
            return _whole(cutout.image)
        frame = tuple(
            slice(window.start + span.start - margin, window.start + span.stop + margin)
            for window, span in zip(cutout.window, bounding_box(cutout.opacity), strict=True)
        )
        if self._saving.background == "blur":
            return widened(frame, 0, cutout.image.shape)
        check_size([span.stop - span.start for span in frame])
        return frame

    @cached_property
    def _backdrop(self) -> tuple[np.ndarray, bytes | None]:
        """The picture to go behind, as uint8 RGB, and its colour profile."""
        assert self._saving.backdrop_file
        photo = read_photo(self._saving.backdrop_file)
        return photo.display[0] if len(photo.shape) == 3 else photo.display, photo.icc_profile

    def _flat(self, array: np.ndarray) -> np.ndarray:
        slices = self._segmented.slices
        return montage(array, slices) if slices else array


def _whole(array: np.ndarray) -> Index:
    return tuple(slice(0, length) for length in array.shape[:2])


def _in_bytes(cutout: Cutout) -> Cutout:
    """Grey is scaled by its data, since it comes from instruments that fill few of their bits."""
    image = cutout.image.copy()
    cutout.fringe.recolor(image[cutout.window])
    image = to_display(image) if image.shape[-1] == 1 else to_bytes(image)
    return replace(
        cutout, image=image, opacity=to_bytes(cutout.opacity), fringe=Fringe.empty(image)
    )
