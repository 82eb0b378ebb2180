"""The object on transparency."""

import math
from dataclasses import dataclass, replace

import numpy as np

from segment.graph.grid import Index, bounding_box
from segment.matting.fringe import Fringe


@dataclass(frozen=True, eq=False)
class Cutout:
    """Attributes:
    image: The whole photo, (height, width, channels).
    window: The part of it that `opacity` and `fringe` cover.
    opacity: In the image's type.
    """

    image: np.ndarray
    window: Index
    opacity: np.ndarray
    fringe: Fringe

    def with_channels(self, count: int) -> "Cutout":
        """A grey one, with its value so many times over."""
        image, colors = (
            np.broadcast_to(values[..., :1], (*values.shape[:-1], count))
            for values in (self.image, self.fringe.colors)
        )
        return replace(self, image=image, fringe=replace(self.fringe, colors=colors))

    def on_transparency(self, frame: Index) -> np.ndarray:
        """With alpha as a last channel, in a frame that holds all of it and may pass the photo's.

        Transparent pixels take the object's mean colour: they give nothing away, and leave no
        dark rim in a program that resizes naively.
        """
        shape = *(span.stop - span.start for span in frame), self.image.shape[-1] + 1
        picture = np.zeros(shape, self.image.dtype)
        if not self.opacity.any():
            return picture
        tight = bounding_box(self.opacity)
        source, visible = self.image[self.window][tight], self.opacity[tight] > 0
        picture[0, :, :-1] = _mean_color(source, visible)
        picture[1:] = picture[0]

        top, left = (w.start - f.start for w, f in zip(self.window, frame, strict=True))
        target = picture[top + tight[0].start :, left + tight[1].start :]
        target = target[: visible.shape[0], : visible.shape[1]]
        # A channel at a time, since numpy is slow along a short last axis.
        for channel in range(source.shape[-1]):
            np.copyto(target[..., channel], source[..., channel], where=visible)
        target[..., -1] = self.opacity[tight]
        shown = self.opacity.take(self.fringe.pixels) > 0
        rows, columns = np.divmod(self.fringe.pixels[shown], self.opacity.shape[1])
        picture[rows + top, columns + left, :-1] = self.fringe.colors[shown]
        return picture


def _mean_color(photo: np.ndarray, mask: np.ndarray) -> list[int]:
    step = 1 + math.isqrt(int(np.count_nonzero(mask))) // 64
    sample = photo[::step, ::step][mask[::step, ::step]]
    return (sample if len(sample) else photo[mask]).mean(axis=0).astype(int).tolist()
