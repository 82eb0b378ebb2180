"""Chains the stages of a matte: the band, alpha in it, and the foreground's colour."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from segment.graph.grid import Index, bounding_box, downsample, downsample_maximum
from segment.matting.alpha import solve_alpha
from segment.matting.band import find_band, without_ghosts
from segment.matting.cells import Cells
from segment.parameters.matting import FROM_MASK, FROM_TRIMAP
from segment.runtime import one_blas_thread

# Past these sizes the matte is solved on cells of several pixels.
_MOST_CELLS = 1_000_000
_MOST_UNKNOWN = 250_000
_MARGIN = 0.15  # Strands are sought this far round the object's box, as a share of its size.


@dataclass(frozen=True, eq=False)
class Fringe:
    """The pixels at which a matte may differ from its mask. A whole matte would fill memory.

    Attributes:
        pixels: Flat indices.
        alpha: From 0 to 1.
        colors: The foreground, (pixels, channels), in the image's type.
    """

    pixels: np.ndarray
    alpha: np.ndarray
    colors: np.ndarray

    @classmethod
    def empty(cls, image: np.ndarray) -> "Fringe":
        return cls(np.empty(0, np.intp), np.empty(0, np.float32), image[0, :0])

    def opacity(self, mask: np.ndarray, dtype: DTypeLike) -> np.ndarray:
        """The whole matte, from 0 to 1 or over the range of an integer type."""
        opacity = mask.astype(dtype, order="C")
        if opacity.dtype.kind == "f":
            opacity.put(self.pixels, self.alpha)
        else:
            opacity *= (full := np.iinfo(opacity.dtype).max)
            opacity.put(self.pixels, np.rint(self.alpha * full))
        return opacity

    def recolor(self, image: np.ndarray) -> None:
        """Put the foreground's colours into the image."""
        image[np.divmod(self.pixels, image.shape[1])] = self.colors


def solve_fringe(
    image: np.ndarray, mask: np.ndarray, known: np.ndarray, is_trimap: bool = False
) -> Fringe:
    """The matte of an image, (height, width, channels), round a mask.

    Args:
        known: Where the mask is certain.
        is_trimap: Whether all that is not known is to be solved, wherever it lies.
    """
    if not (reach := mask | ~known if is_trimap else mask).any():
        return Fringe.empty(image)
    box = surroundings(bounding_box(reach), mask.shape)
    inside, certain = mask[box], known[box]
    with one_blas_thread():
        cells, share, band = _cells_and_band(image[box], inside, certain, is_trimap)
        if not band.any():
            return Fringe.empty(image)
        alpha = solve_alpha(cells.guide, band, share, FROM_TRIMAP if is_trimap else FROM_MASK)
        if not is_trimap:
            alpha = without_ghosts(alpha, share)
        pieces = []
        for rows, columns, opacity, colors in cells.to_pixels(alpha, band):
            kept = np.flatnonzero((opacity != inside[rows, columns]) & ~certain[rows, columns])
            pixels = (rows + box[0].start) * mask.shape[1] + columns + box[1].start
            pieces.append([part.take(kept, axis=0) for part in (pixels, opacity, colors)])
    return Fringe(*map(np.concatenate, zip(*pieces, strict=True)))


def _cells_and_band(
    image: np.ndarray, mask: np.ndarray, known: np.ndarray, is_trimap: bool
) -> tuple[Cells, np.ndarray, np.ndarray]:
    """The finest cells that are quick to solve, the mask's share of each, and the band."""
    step = math.ceil(math.sqrt(mask.size / _MOST_CELLS))
    while True:
        cells = Cells(image, step)
        share = downsample(mask, cells.steps)
        if is_trimap:
            band = downsample_maximum(~known, cells.steps)
        else:
            band = find_band(cells.guide, share, downsample_maximum(known, cells.steps))
        if (excess := np.count_nonzero(band) / _MOST_UNKNOWN) <= 1:
            return cells, share, band
        step = math.ceil(step * math.sqrt(excess))


def surroundings(box: Index, shape: tuple[int, ...]) -> Index:
    """As much round an object's box as its matte looks at."""
    size = math.sqrt(math.prod(span.stop - span.start for span in box))
    return widened(box, 8 + round(_MARGIN * size), shape)


def widened(box: Index, margin: int, shape: tuple[int, ...]) -> Index:
    """The box with a margin, as far as the frame allows."""
    return tuple(
        slice(max(span.start - margin, 0), min(span.stop + margin, length))
        for span, length in zip(box, shape, strict=False)
    )
