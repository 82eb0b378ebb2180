"""Marks as separate strokes, and the objects that a stroke corrects as a whole."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from segment.graph.grid import Index
from segment.graph.pyramid import Level

_REACH = 48  # How many pixels longer than a stroke the object that it corrects may be.
_WIDTHS = 1.5  # How far a stroke acts in a clump, in half-widths of the clump there.
_MOST_FOR_DISTANCES = 8_000_000


def over_whole_objects(marks: np.ndarray, labels: np.ndarray, image: Level) -> np.ndarray:
    """The marks, where a stroke that lies mostly on an object of another label takes it over.

    No classifier could learn this about an object that looks just like the others.
    """
    grown, background = marks.copy(), rarest_first(labels, image)[-1]
    for label, box, stroke in strokes(marks):
        under = np.bincount(labels[box][stroke])
        other = under.argmax()
        if other in (label, background) or under[other] <= under.sum() / 2:
            continue
        reach = max(stroke.shape) + _REACH
        window = tuple(slice(max(at.start - reach, 0), at.stop + reach) for at in box)
        placed = np.zeros(labels[window].shape, bool)
        from_corner = placed[tuple(slice(min(at.start, reach), None) for at in box)]
        from_corner[tuple(map(slice, stroke.shape))] = stroke
        taken = _object_under(placed, labels[window] == other, marks[window] == other, reach, image)
        grown[window][taken & (marks[window] == 0)] = label
    return grown


def _object_under(
    stroke: np.ndarray, found: np.ndarray, confirmed: np.ndarray, reach: int, image: Level
) -> np.ndarray:
    """The component under a stroke or, of a clump or a network, just its width at the stroke."""
    components = components_of(found)[0]
    whole = components == np.bincount(components[stroke & found]).argmax()
    # One that is shorter than the reach cannot go on beyond the window.
    if np.ptp(np.nonzero(whole), axis=1).max() < reach and not confirmed[whole].any():
        return whole
    if whole.size > _MOST_FOR_DISTANCES or whole.all():
        return stroke
    depth = ndimage.distance_transform_edt(whole, image.spacing)
    away, nearest = ndimage.distance_transform_edt(~stroke, image.spacing, return_indices=True)
    return whole & (
        away <= np.minimum(_WIDTHS * depth[tuple(nearest)], reach * image.spacing.min())
    )


def strokes(marks: np.ndarray) -> Iterator[tuple[int, Index, np.ndarray]]:
    """Each connected stroke's label, its box, and its mask within that."""
    cells = np.flatnonzero(marks != 0)
    places, labels = np.array(np.unravel_index(cells, marks.shape)), marks.take(cells)
    for label in np.unique(labels).tolist():
        own = places[:, labels == label]
        corner = own.min(axis=1)
        numbers = components_of(marks[tuple(map(slice, corner, own.max(axis=1) + 1))] == label)[0]
        for number, box in enumerate(ndimage.find_objects(numbers), 1):
            moved = (slice(at.start + by, at.stop + by) for at, by in zip(box, corner, strict=True))
            yield label, tuple(moved), numbers[box] == number


def rarest_first(labels: np.ndarray, image: Level) -> list[int]:
    counts = np.bincount(labels.take(image.sample(1_000)), minlength=int(labels.max()) + 1)
    return (counts[1:].argsort(kind="stable") + 1).tolist()


def components_of(mask: np.ndarray) -> tuple[np.ndarray, int]:
    """Corners count as touching, or a slanting crack would be a row of specks."""
    return ndimage.label(mask, np.ones((3,) * mask.ndim))
