"""Tell a file that stores labels as numbers from one that stores paint."""

import numpy as np

from segment.colors import NAMED_COLORS, Color, color_name, label_color
from segment.errors import InputError
from segment.graph.resizing import resize_nearest
from segment.io.photos import Photo
from segment.io.raster import Raster
from segment.marks.label_images import count_values, has_soft_edges, whole_numbers
from segment.marks.strokes.samples import Samples

_FIRST_VOC_COLORS = [(0, 0, 0), (128, 0, 0), (0, 128, 0), (128, 128, 0), (0, 0, 128), (128, 0, 128)]
_VOC_EIGHTH_COLOR = (64, 0, 0)
_GROUND_INDICES = (0, 255)
_DARKEST_PAINT = 64
_LOSSY_TINT = 12

StoredLabels = tuple[np.ndarray, dict[int, int]]
"""The values, and how many pixels have each."""


def stored_labels(
    raster: Raster, grey: np.ndarray | None, photo: Photo, *, insist: bool
) -> StoredLabels | None:
    """The file's numbers if they are labels, or None if it holds paint.

    Args:
        grey: Its `grey_values`.
        insist: The user or the file has said that it is a label image.
    """
    if raster.palette is not None:
        counts = count_values(raster.pixels)
        if (insist and grey is None) or _indices_are_labels(raster, counts, photo):
            return raster.pixels, counts
    if grey is None and insist:
        raise InputError("it holds colours, not label values: leave out --unmarked.")
    if grey is None or (raster.lossy and not insist):
        return None
    values = whole_numbers(grey)
    if raster.alpha is not None:
        shown = values[raster.alpha > 0]
        if not (insist or (shown.size and shown.min() > 0 and shown.max() < _DARKEST_PAINT)):
            return None
        values = np.where(raster.alpha > 0, values, 0)
    counts = count_values(values)
    if insist or max(counts) < _DARKEST_PAINT:
        return values, counts
    painted = _is_soft(values, counts, photo) or _is_painted_copy(raster, photo, counts)
    return None if painted else (values, counts)


def palette_colors(raster: Raster, labels: list[int]) -> dict[int, Color]:
    """The palette's colour for each label, unless it is a grey or does not tell them apart."""
    if raster.palette is None or max(labels, default=0) >= len(raster.palette):
        return {}
    colors = {label: _entry(raster.palette, label) for label in labels}
    vivid = {label: color for label, color in colors.items() if min(color) < max(color)}
    return vivid if len(set(vivid.values())) == len(vivid) else {}


def _entry(palette: np.ndarray, index: int) -> Color:
    red, green, blue = palette[index].tolist()
    return red, green, blue


def grey_values(raster: Raster) -> np.ndarray | None:
    """The file's one value for each pixel, or None if it has colour."""
    pixels = raster.pixels
    if raster.palette is not None:
        colored = np.ptp(raster.palette, axis=1) > 0
        has_color = colored.take(pixels[::16]).any() or colored.take(pixels).any()
        return None if has_color else raster.palette[:, 0].take(pixels)
    if pixels.shape == raster.shape:
        return pixels

    def tinted(first: np.ndarray, second: np.ndarray) -> bool:
        differ = first != second
        return bool((abs(first[differ] * 1.0 - second[differ]) > _LOSSY_TINT * raster.lossy).any())

    for rows in (pixels[::16], pixels):
        if pixels.shape[-1] != 3 or any(tinted(rows[..., 0], rows[..., at]) for at in (1, 2)):
            return None
    return np.ascontiguousarray(pixels[..., 0])


def _is_soft(values: np.ndarray, counts: dict[int, int], photo: Photo) -> bool:
    """Anti-aliasing is looked for at the photo's size, since enlarging repeats its steps."""
    if values.shape[-1] > photo.shape[-1]:
        values = resize_nearest(values, photo.shape)
        counts = count_values(values)
    return has_soft_edges(values, counts)


def _is_painted_copy(raster: Raster, photo: Photo, counts: dict[int, int]) -> bool:
    return len(counts) > 3 and len(photo.shape) == 2 and Samples(raster, photo).is_exact_copy()


def _indices_are_labels(raster: Raster, counts: dict[int, int], photo: Photo) -> bool:
    """Whether a program chose these indices, and not an editor that was saving colours."""
    assert raster.palette is not None
    colors = {index: _entry(raster.palette, index) for index in counts}
    strokes = {index: color for index, color in colors.items() if index not in _GROUND_INDICES}
    neutral_zero = color_name(_entry(raster.palette, 0)) in ("black", "white", "grey")
    if strokes and neutral_zero and all(color == label_color(at) for at, color in strokes.items()):
        return 255 not in colors or color_name(colors[255]) in ("black", "white", "grey")
    if _is_voc_palette(raster.palette):
        return True
    if max(counts, key=counts.__getitem__) not in _GROUND_INDICES or not neutral_zero:
        return False
    translucent = raster.alpha is not None and ((raster.alpha > 0) & (raster.alpha < 255)).any()
    if translucent or _is_soft(raster.pixels, counts, photo):
        return False
    names = [color_name(color) for color in colors.values()]
    if raster.alpha is None and len(set(colors.values())) < len(colors):
        return True
    if len(colors) > len(NAMED_COLORS):
        return True
    if {"green", "red"} <= set(names) or all(min(color) == max(color) for color in colors.values()):
        return False
    # A colour map has entries for labels that are not used, and puts the used ones first.
    unused = np.delete(raster.palette, list(colors), axis=0)
    return bool(np.ptp(unused, axis=1).any()) and max(strokes, default=0) <= len(NAMED_COLORS)


def _is_voc_palette(palette: np.ndarray) -> bool:
    """The colour map of PASCAL VOC, DAVIS and labelme; Windows' differs from entry 8 on."""
    entries = [_entry(palette, index) for index in range(min(9, len(palette)))]
    return entries[:6] == _FIRST_VOC_COLORS and entries[8:] == [_VOC_EIGHTH_COLOR]
