"""Read a trimap: white for the object, black for the background, and grey for the unknown."""

import numpy as np

from segment.io.photos import Photo
from segment.io.raster import Raster, full_scale
from segment.marks.label_images import whole_numbers
from segment.marks.strokes.samples import Samples

_LOSSY_MARGIN = 0.08
_LINES = 300
_NARROWEST_BAND = 2


def trimap_strokes(
    raster: Raster,
    grey: np.ndarray | None,
    counts: dict[int, int] | None,
    photo: Photo,
    unmarked: int | None,
) -> np.ndarray | None:
    """1 for white and 2 for black, or None if the file is no trimap.

    Args:
        grey: The file's values, if it has no colour.
        counts: How many pixels have each value, if these are clean enough to be labels.
    """
    if grey is None or raster.alpha is not None or unmarked == 0 or raster.segment_names:
        return None
    if counts is not None and len(counts) != 3:
        return None
    grey = whole_numbers(grey)
    full = 255 if grey.max() <= 255 else full_scale(grey.dtype)
    margin = int(_LOSSY_MARGIN * full) if raster.lossy else 0
    strokes = (grey >= full - margin).view(np.uint8) + 2 * (grey <= margin).view(np.uint8)
    if counts is not None:
        black, middle, white = counts
        if (black, white) != (0, full) or not 0.2 < middle / full < 0.9 or unmarked == full:
            return None
        return strokes if unmarked or _grey_lies_between(strokes, 1) else None
    is_trimap = _grey_lies_between(strokes, _NARROWEST_BAND + 1) and not _is_brushed(grey, strokes)
    if not (is_trimap and _is_smooth(grey, full)):
        return None
    samples = Samples(raster, photo)
    if samples.is_exact_copy() or (samples.is_varied() and samples.likeness() > 0.9):
        return None
    return _without_specks(strokes) if raster.lossy else strokes


def _lines(image: np.ndarray) -> list[np.ndarray]:
    """Some of the rows and some of the columns."""
    image = image.reshape(-1, image.shape[-1])
    return [lines[:: len(lines) // _LINES + 1] for lines in (image, image.T)]


def _grey_lies_between(strokes: np.ndarray, reach: int) -> bool:
    """Whether white mostly ends in grey, and black is not just beyond."""
    pairs = np.concatenate([(4 * at[:, :-reach] + at[:, reach:]).ravel() for at in _lines(strokes)])
    meetings = np.bincount(pairs, minlength=12).reshape(3, 4)[:, :3]
    meetings = meetings + meetings.T
    return bool(min(meetings[0, 1], meetings[0, 2]) > 2 * meetings[1, 2])


def _is_brushed(grey: np.ndarray, strokes: np.ndarray) -> bool:
    """Whether the greys are just the soft edge of narrow strokes, white on black or the reverse."""
    values, kinds = (
        np.concatenate([at.ravel() for at in _lines(image)]) for image in (grey, strokes)
    )
    level = (kinds[1:-1] == 0) & (values[:-2] == values[2:])
    middling = (values[1:-1] > 0.2 * values.max()) & (values[1:-1] < 0.9 * values.max())
    if (level & middling).sum() > 0.3 * middling.sum():
        return False
    rarer = kinds == 1 + np.bincount(kinds, minlength=3)[1:].argmin()
    runs = np.count_nonzero(rarer[1:] > rarer[:-1])
    return bool(rarer.sum() < 0.05 * min(grey.shape[-2:]) * runs)


def _is_smooth(grey: np.ndarray, full: float) -> bool:
    """Whether it is drawn, and not another grey photo: most of it is black, white or one grey."""
    levels = np.bincount(
        (_lines(grey)[0].ravel().clip(0) / full * 16).round().astype(int), minlength=17
    )
    return bool(levels[0] + levels[16] + np.sort(levels[1:16])[-2:].sum() > 0.7 * levels.sum())


def _without_specks(strokes: np.ndarray) -> np.ndarray:
    """Compression rings beside each edge, so a mark counts only if its neighbours agree."""
    agreed = np.ones(strokes.shape, bool)
    for axis in (-2, -1):
        lines, kept = np.moveaxis(strokes, axis, 0), np.moveaxis(agreed, axis, 0)
        same = lines[1:] == lines[:-1]
        kept[1:] &= same
        kept[:-1] &= same
    return strokes * agreed
