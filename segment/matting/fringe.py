"""Chains the stages of a matte: the band, alpha in it, and the foreground's colour."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from segment.graph.grid import Index, dilate, downsample, downsample_maximum
from segment.matting.alpha import solve_alpha
from segment.matting.band import REACH, find_band
from segment.matting.foreground import estimate_colors
from segment.matting.upsampling import upsample_matte
from segment.runtime import one_blas_thread

# Past these sizes the matte is solved on cells of several pixels.
_MOST_CELLS = 1_000_000
_MOST_UNKNOWN = 250_000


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
        """Put the foreground's colours into the first channels of a contiguous image."""
        image.reshape(-1, image.shape[-1])[self.pixels, : self.colors.shape[1]] = self.colors


def solve_fringe(
    image: np.ndarray, mask: np.ndarray, known: np.ndarray | None, is_trimap: bool = False
) -> Fringe:
    """The matte of an image, (height, width, channels), round a mask.

    Args:
        known: Where the mask is certain.
        is_trimap: Whether all that is not known is to be solved, wherever it lies.
    """
    unknown = ~known if is_trimap and known is not None else None
    box = bounding_box(mask if unknown is None else mask | unknown)
    if box is None:
        return Fringe.empty(image)
    step = math.ceil(math.sqrt(mask[box].size / _MOST_CELLS))
    box = widened(box, REACH * step, mask.shape)
    with one_blas_thread():
        while True:
            steps = step, step
            colors, low, span = _cell_colors(image[box], step)
            guide, share = _guide(colors), downsample(mask[box], steps)
            if unknown is None:
                fixed = None if known is None else downsample_maximum(known[box], steps)
                band = find_band(guide, share, fixed)
            else:
                band = downsample_maximum(unknown[box], steps)
            if np.count_nonzero(band) <= _MOST_UNKNOWN:
                break
            step = math.ceil(step * math.sqrt(np.count_nonzero(band) / _MOST_UNKNOWN))
        if not band.any():
            return Fringe.empty(image)
        alpha = solve_alpha(guide, band, share)
        cells = np.flatnonzero(band if step == 1 else dilate(dilate(band)))
        front, back = estimate_colors(colors, alpha, cells)
        if step == 1:
            rows, columns = np.divmod(cells, band.shape[1])
            opacity = alpha.take(cells)
        else:
            rows, columns, opacity, front = upsample_matte(
                image[box], low, span, step, band, cells, alpha, front, back
            )
    rows, columns = rows + box[0].start, columns + box[1].start
    if known is not None:
        opacity = np.where(known[rows, columns], mask[rows, columns], opacity)
    values = front.T.clip(0, 1) * span + low
    values = (values if image.dtype.kind == "f" else values.round()).astype(image.dtype)
    partial = (opacity > 0) & (opacity < 1)
    values = np.where(partial[:, None], values, image[rows, columns])
    return Fringe(rows * mask.shape[1] + columns, opacity, values)


def bounding_box(mask: np.ndarray) -> Index | None:
    """The smallest box that holds all that is not 0."""
    rows = np.flatnonzero(mask.any(axis=1))
    if not len(rows):
        return None
    columns = np.flatnonzero(mask[rows[0] : rows[-1] + 1].any(axis=0))
    return tuple(slice(int(found[0]), int(found[-1]) + 1) for found in (rows, columns))


def widened(box: Index, margin: int, shape: tuple[int, ...]) -> Index:
    """The box with a margin, as far as the frame allows."""
    return tuple(
        slice(max(span.start - margin, 0), min(span.stop + margin, length))
        for span, length in zip(box, shape, strict=False)
    )


def _cell_colors(image: np.ndarray, step: int) -> tuple[np.ndarray, float, float]:
    means = image if step == 1 else downsample(image, (step, step))
    colors = np.moveaxis(means, -1, 0).astype(np.float32, order="C")
    if image.dtype.kind == "f":
        np.nan_to_num(colors, copy=False, posinf=0, neginf=0)
    low = float(colors.min())
    span = float(colors.max()) - low or 1.0
    colors -= low
    colors /= span
    return colors, low, span


def _guide(colors: np.ndarray) -> np.ndarray:
    if len(colors) <= 3:
        return colors
    return np.stack([group.mean(axis=0) for group in np.array_split(colors, 3)])
