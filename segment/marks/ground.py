"""Finds which labels are marked on the ground, in a picture of things that lie on a plain one."""

from itertools import product

import numpy as np

from segment.io.photos import Photo

_CELLS, _MOST_MARKS = 40_000, 100_000
_OF_FRAME, _OF_PICTURE = 0.7, 0.5  # The least that a ground covers.
# Times the ground's own spread, which shading passes by a ninth. Beyond lie faint objects.
_WIDER = 1.15


def labels_on_ground(photo: Photo, marks: np.ndarray) -> list[int] | None:
    """The most marked first. None unless the frame's usual colour covers most of the picture."""
    from scipy import ndimage

    if not len(marked := np.flatnonzero(marks != 0)):
        return None
    step = max(round((marks.size / _CELLS) ** (1 / marks.ndim)), 1)
    pixels = photo.pixels.reshape(*marks.shape, -1)
    cells = np.nan_to_num(pixels[(slice(None, None, step),) * marks.ndim].astype(np.float32))
    frame = np.ones(cells.shape[:-1], bool)
    frame[..., 1:-1, 1:-1] = False
    color = np.median(cells[frame], axis=0)

    places = np.unravel_index(marked[:: len(marked) // _MOST_MARKS + 1], marks.shape)
    owners = marks[places].astype(np.intp)
    labels, counts = np.unique(owners, return_counts=True)
    contrasts = np.linalg.norm(np.nan_to_num(pixels[places].astype(np.float32)) - color, axis=-1)
    by_label = ndimage.median(contrasts, owners, labels)
    # Most labels are on objects, and the ground ends halfway to those.
    cut = np.median(by_label) / 2
    # It is in one piece, so that a dark lung does not count as the air round the body.
    everywhere = np.linalg.norm(cells - color, axis=-1)
    pieces = ndimage.label(everywhere < cut)[0]
    ground = (pieces == np.bincount(pieces[frame]).argmax()) & (pieces > 0)
    if ground[frame].mean() < _OF_FRAME or ground.mean() < _OF_PICTURE:
        return None
    within = ndimage.mean(ground[tuple(place // step for place in places)], owners, labels)
    # Only the marks are averaged, so that noise alone never takes one beyond the ground's spread.
    averaged = np.linalg.norm(_mean_around(pixels, places) - color, axis=-1)
    spread = np.quantile(everywhere[ground], 0.9)
    on_ground = (within > 0.5) & (ndimage.median(averaged, owners, labels) <= _WIDER * spread)
    return labels[on_ground][np.argsort(-counts[on_ground], kind="stable")].tolist()


def _mean_around(pixels: np.ndarray, places: tuple[np.ndarray, ...]) -> np.ndarray:
    """The mean colour, (m, channels), of the 3×3 pixels at each place, within its slice."""
    *slices, rows, columns = places
    height, width = pixels.shape[-3:-1]
    around = [
        pixels[*slices, (rows + down).clip(0, height - 1), (columns + across).clip(0, width - 1)]
        for down, across in product((-1, 0, 1), repeat=2)
    ]
    return np.nan_to_num(np.array(around, np.float32)).mean(axis=0, dtype=np.float64)
