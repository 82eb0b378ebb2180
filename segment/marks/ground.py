"""Finds which labels are marked on the ground, in a picture of things that lie on a plain one."""

import numpy as np

from segment.io.photos import Photo

_CELLS, _MOST_MARKS = 40_000, 100_000
_OF_FRAME, _OF_PICTURE = 0.7, 0.5  # The least that a ground covers.
_WIDER = 2  # Times the ground's own spread. A mark beyond that is on a faint object.


def labels_on_ground(photo: Photo, marks: np.ndarray) -> list[int] | None:
    """The most marked first. None unless the frame's usual colour covers most of the picture."""
    from scipy import ndimage

    step = max(round((marks.size / _CELLS) ** (1 / marks.ndim)), 1)
    pixels = photo.pixels.reshape(*marks.shape, -1)
    cells = np.nan_to_num(pixels[(slice(None, None, step),) * marks.ndim].astype(np.float32))
    frame = np.ones(cells.shape[:-1], bool)
    frame[..., 1:-1, 1:-1] = False
    color = np.median(cells[frame], axis=0)

    if not len(marked := np.flatnonzero(marks != 0)):
        return None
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
    on_ground = (within > 0.5) & (by_label <= _WIDER * np.quantile(everywhere[ground], 0.9))
    return labels[on_ground][np.argsort(-counts[on_ground], kind="stable")].tolist()
