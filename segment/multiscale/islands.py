"""Removes the islands and pinholes that no mark asks for."""

import numpy as np
from scipy import ndimage

from segment.evidence.source import Evidence
from segment.graph.grid import bounding_box
from segment.graph.pyramid import Level
from segment.multiscale.seeds import DISPUTED
from segment.parameters import ISLANDS


def remove_islands(
    labels: np.ndarray, marks: np.ndarray, background: int | None, level: Level, colors: Evidence
) -> None:
    """Give each unmarked component a label from round it, in place.

    An object with marks keeps none of them. Other segments keep those that are large, or that
    plainly have their colour: a hole in a handle, or the sky between two trees.
    """
    objects = (labels != background) & (labels > 0) if background else labels > 0
    if not objects.any():
        return
    window = bounding_box(objects, margin=1)
    view, painted, area = labels[window], marks[window], np.count_nonzero(objects)
    corner = np.array([span.start for span in window])[:, None]
    marked = np.flatnonzero(painted)
    count = int(view.max())
    # The background comes last, so that the holes of an island go with it.
    for label in sorted(range(1, count + 1), key=lambda label: label == background):
        # Corners join an object, so that a slanting whisker stays. They then cannot join its holes.
        touching = ndimage.generate_binary_structure(view.ndim, 1 if label == background else 3)
        components, found = ndimage.label(view == label, touching)
        if found < 2:
            continue
        seeded = np.zeros(found + 1, bool)
        seeded[components.take(marked)[np.isin(painted.take(marked), (label, DISPUTED))]] = True
        whole = bool(background and label != background and seeded[1:].any())
        if label == background:  # What reaches the window's edge is no hole.
            for axis in range(view.ndim):
                seeded[components.take([0, -1], axis)] = True
        seeded[0] = True
        cells = np.flatnonzero(~seeded.take(components))
        if not len(cells):
            continue
        parts = components.take(cells)
        flat = np.ravel_multi_index(np.unravel_index(cells, view.shape) + corner, labels.shape)
        gone = np.ones(len(cells), bool)
        if not whole:
            scores = colors.predict(level, flat)
            own = scores[label - 1].copy()
            scores[label - 1] = -np.inf
            sizes = np.bincount(parts)
            odds = np.bincount(parts, own - scores.max(axis=0)) / np.maximum(sizes, 1)
            scale = area if label == background else np.count_nonzero(components)
            plain = (odds > np.log(ISLANDS.odds)) & (sizes > ISLANDS.speck)
            gone = ~(plain | (sizes > ISLANDS.share * scale))[parts]
        _give_away(labels, flat[gone], parts[gone], label, level)


def _give_away(
    labels: np.ndarray, cells: np.ndarray, parts: np.ndarray, label: int, level: Level
) -> None:
    """Each component takes the label that it touches most."""
    around, sources = level.around(cells)
    beside = labels.take(around)
    other = beside != label
    votes = np.zeros((parts.max(initial=0) + 1, int(beside.max(initial=0)) + 1), np.int32)
    np.add.at(votes, (parts[sources[other]], beside[other]), 1)
    chosen = votes.argmax(axis=1)[parts]
    labels.ravel()[cells] = np.where(chosen > 0, chosen, label)
