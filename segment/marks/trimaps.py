"""Read a trimap: white for the object, black for the background, and grey for the unknown."""

import numpy as np

from segment.io.photos import Photo
from segment.io.raster import Raster, full_scale
from segment.marks.label_images import whole_numbers
from segment.marks.strokes.samples import Samples

_GREY, _WHITE, _BLACK = 0, 1, 2
_LOSSY_MARGIN = 0.08
_LINES = 300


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
    if grey is None or raster.alpha is not None or raster.segment_names:
        return None
    grey = whole_numbers(grey)
    full = 255 if (max(counts) if counts else grey.max()) <= 255 else int(full_scale(grey.dtype))
    if counts is not None:
        middle = max(set(counts) - {0, full}, key=counts.__getitem__, default=0)
        has_levels = (min(counts), max(counts)) == (0, full) and 0.2 < middle / full < 0.9
        if not has_levels or unmarked not in (None, middle):
            return None
    margin = int(_LOSSY_MARGIN * full) if raster.lossy else 0
    strokes = (grey >= full - margin).view(np.uint8) + _BLACK * (grey <= margin).view(np.uint8)
    if counts is not None:
        is_ground = len(counts) == 3 and counts[middle] > grey.size / 2
        return strokes if unmarked or is_ground or _grey_between(strokes, 1) > 0.3 else None
    if _grey_between(strokes, 3) < 2 or not _is_drawn(grey, strokes, full):
        return None
    samples = Samples(raster, photo)
    if samples.is_exact_copy() or (samples.is_varied() and samples.likeness() > 0.9):
        return None
    sure = _without_specks(strokes) if raster.lossy else strokes
    # Thin strokes on grey do not survive this, and are better read as paint.
    survive = all((sure == at).sum() > 0.3 * (strokes == at).sum() for at in (_WHITE, _BLACK))
    return sure if survive else None


def _lines(image: np.ndarray) -> np.ndarray:
    """Some of the rows and some of the columns, end to end."""
    image = image.reshape(-1, image.shape[-1])
    return np.concatenate([at[:: len(at) // _LINES + 1].ravel() for at in (image, image.T)])


def _grey_between(strokes: np.ndarray, reach: int) -> float:
    """How much more often white and black each meet grey, at this distance, than each other."""
    line = _lines(strokes)
    meetings = np.bincount(3 * line[:-reach] + line[reach:], minlength=9).reshape(3, 3)
    meetings = meetings + meetings.T
    return float(meetings[_GREY, [_WHITE, _BLACK]].min() / (meetings[_WHITE, _BLACK] + 1))


def _is_drawn(grey: np.ndarray, strokes: np.ndarray, full: int) -> bool:
    """Whether this is areas of a few tones, and neither a photo nor a soft brush's strokes."""
    tones, kinds = (_lines(grey).clip(0) / full * 16).round().astype(int), _lines(strokes)
    counts = np.bincount(tones, minlength=17)
    middling = np.sort(counts[2:15])
    if counts[0] + counts[16] + middling[-2:].sum() < 0.7 * len(tones):
        return False
    # A band of one grey was meant. Mere ramps may be the edges of strokes, unless these are broad.
    rarer = kinds == min(_WHITE, _BLACK, key=lambda kind: (kinds == kind).sum())
    width = rarer.sum() / max(1, np.count_nonzero(rarer[1:] > rarer[:-1]))
    return bool(middling[-2:].sum() > 0.4 * middling.sum() or width > 0.1 * min(grey.shape[-2:]))


def _without_specks(strokes: np.ndarray) -> np.ndarray:
    """Compression rings beside each edge, so a mark counts only if its neighbours agree."""
    agreed = np.ones(strokes.shape, bool)
    for axis in (-2, -1):
        lines, kept = np.moveaxis(strokes, axis, 0), np.moveaxis(agreed, axis, 0)
        same = lines[1:] == lines[:-1]
        kept[1:] &= same
        kept[:-1] &= same
    return strokes * agreed
