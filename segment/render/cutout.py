"""The object on transparency."""

import math

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from segment.graph.grid import Index
from segment.matting.fringe import Fringe, bounding_box


def on_transparency(
    image: np.ndarray,
    opacity: np.ndarray,
    fringe: Fringe,
    box: Index,
    margins: list[tuple[int, int]],
) -> np.ndarray:
    """A box of the image, with the fringe's colours, `opacity` as a last channel, and margins.

    Transparent pixels take the object's mean colour: they give nothing away, and leave no dark
    rim in a program that resizes naively.
    """
    rows, columns = np.divmod(fringe.pixels, opacity.shape[1])
    shown = opacity[rows, columns] > 0
    image, opacity = image[box], np.pad(opacity[box], margins)
    top, left = margins[0][0], margins[1][0]
    picture = np.zeros((*opacity.shape, image.shape[-1] + 1), image.dtype)
    if (tight := bounding_box(opacity)) is None:
        return picture
    visible = opacity[tight] > 0
    piece = image[tight[0].start - top :, tight[1].start - left :][: len(visible), : len(visible.T)]
    mean = _mean_color(piece, visible)
    picture[0, :, :-1] = mean
    picture[1:] = picture[0]
    for channel in range(image.shape[-1]):
        np.copyto(picture[tight][..., channel], piece[..., channel], where=visible)
    picture[tight][..., -1] = opacity[tight]
    places = rows[shown] + top - box[0].start, columns[shown] + left - box[1].start
    picture[(*places, slice(-1))] = fringe.colors[shown]
    return picture


def cutout(photo: np.ndarray, mask: np.ndarray, alpha: np.ndarray | None = None) -> Image.Image:
    """The pixels of `photo` (uint8 RGB) under `mask`, unchanged, and no more opaque than `alpha`.

    The edge fades inwards, so no background shows in it. Transparent pixels take the object's
    mean colour: they give nothing away, and leave no dark rim in a program that resizes naively.
    """
    hard = Image.fromarray(mask)
    box = hard.getbbox()
    if box is None:
        return Image.new("RGBA", hard.size)
    softness = 0.9 * max(1, math.sqrt(mask.size) / 1800)
    window = _window(box, math.ceil(4 * softness))
    corner = (window[1].start, window[0].start)
    opacity = Image.fromarray(_feather(mask[window], softness))
    if alpha is not None:
        opacity = ImageChops.multiply(opacity, Image.fromarray(alpha[window]))
    piece = Image.fromarray(photo[window])
    piece.putalpha(opacity)
    picture = Image.new("RGBA", hard.size, (*_mean_color(photo[window], mask[window]), 0))
    picture.paste(piece, corner, Image.fromarray(mask[window]))
    return picture


def _window(box: tuple[int, int, int, int], margin: int) -> tuple[slice, slice]:
    left, top, right, bottom = box
    return slice(max(top - margin, 0), bottom + margin), slice(
        max(left - margin, 0), right + margin
    )


def _feather(mask: np.ndarray, softness: float) -> np.ndarray:
    """Opacity (uint8) that is 0 outside `mask` and rises smoothly just inside it."""
    opacity = mask * np.uint8(255)
    blurred = np.asarray(Image.fromarray(opacity).filter(ImageFilter.GaussianBlur(softness)))
    rows, columns = np.divmod(np.flatnonzero(blurred < opacity), mask.shape[1])
    # Measured against the highest value nearby, a whisker stays as opaque as a body.
    peak = np.ones(len(rows), np.uint8)
    reach = round(2 * softness)
    for down in (-reach, 0, reach):
        near_rows = np.clip(rows + down, 0, mask.shape[0] - 1)
        for across in (-reach, 0, reach):
            near_columns = np.clip(columns + across, 0, mask.shape[1] - 1)
            np.maximum(peak, blurred[near_rows, near_columns], out=peak)
    opacity[rows, columns] = np.interp(blurred[rows, columns] / peak, (0.52, 0.9), (24, 255))
    return opacity


def _mean_color(photo: np.ndarray, mask: np.ndarray) -> list[int]:
    step = 1 + math.isqrt(int(np.count_nonzero(mask))) // 64
    sample = photo[::step, ::step][mask[::step, ::step]]
    return (sample if len(sample) else photo[mask]).mean(axis=0).astype(int).tolist()
