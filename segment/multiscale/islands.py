"""Removes the islands and pinholes that no mark asks for, and opens the holes that are plain."""

import numpy as np
from scipy import ndimage

from segment.evidence.source import Evidence
from segment.graph.grid import boundaries, bounding_box, of_objects
from segment.graph.pyramid import Level
from segment.multiscale.seeds import DISPUTED
from segment.multiscale.terms import lead
from segment.parameters.color import ISLANDS, IslandParameters

# Past this, islands are too costly to find. The coarser levels have been cleared of them.
_MOST_CELLS = 2_000_000


def with_holes(
    labels: np.ndarray, marks: np.ndarray, background: int, level: Level, colors: Evidence
) -> np.ndarray:
    """Gives the background the inner cells that plainly have its colour, for a band to decide.

    The coarse solve smooths over a hole of a few cells. A patch with an object's mark is no hole.
    """
    cells = np.flatnonzero(of_objects(labels, background) & ~boundaries(labels))
    scores, leads = colors.predict(level, cells), np.zeros(labels.shape, np.float32)
    if not len(cells) or len(scores) < background:
        return labels
    leads.flat[cells], opened = lead(scores, background - 1), labels.copy()
    if (plain := leads > np.log(ISLANDS.odds)).any():
        cells = _unmarked_components(leads > 0, of_objects(marks, background), True)[0]
        opened.flat[cells[plain.take(cells)]] = background
    return opened


def remove_islands(
    labels: np.ndarray,
    marks: np.ndarray,
    background: int | None,
    level: Level,
    colors: Evidence,
    boxed: bool = False,
    limits: IslandParameters = ISLANDS,
) -> None:
    """Give each unmarked component a label from round it, in place.

    An object with marks keeps none of them, unless it is `boxed`: then its marks only add to it.
    Other segments keep those that are large, or that plainly have their colour: a hole in a handle,
    or the sky between two trees.
    """
    if labels.size > _MOST_CELLS:
        return
    objects = of_objects(labels, background)
    if not objects.any():
        return
    window = bounding_box(objects, margin=1)
    view, painted, area = labels[window], marks[window], int(np.count_nonzero(objects))
    corner = np.array([span.start for span in window])[:, None]
    # The background comes last, so that the holes of an island go with it.
    for label in sorted(range(1, int(view.max()) + 1), key=lambda label: label == background):
        members, own = view == label, (painted == label) | (painted == DISPUTED)
        cells, parts = _unmarked_components(members, own, label == background)
        if not len(cells):
            continue
        cells = np.ravel_multi_index(np.unravel_index(cells, view.shape) + corner, labels.shape)
        if boxed or background in (None, label) or not (own & members).any():
            whole = area if label == background else int(np.count_nonzero(members))
            gone = ~_worth_keeping(colors.predict(level, cells), parts, label, whole, limits)
            cells, parts = cells[gone], parts[gone]
        _give_away(labels, cells, parts, label, level)


def _unmarked_components(
    members: np.ndarray, marked: np.ndarray, is_background: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Their cells as flat indices, and the number of each cell's component."""
    # Corners join an object, so that a slanting whisker stays. They then cannot join its holes.
    structure = ndimage.generate_binary_structure(members.ndim, 1 if is_background else 3)
    components, count = ndimage.label(members, structure)
    seeded = np.full(count + 1, count < 2 and not is_background)
    seeded[0] = seeded[components[marked]] = True
    for axis in range(members.ndim * is_background):  # What reaches the edge is no hole.
        seeded[components.take([0, -1], axis) if members.shape[axis] > 1 else 0] = True
    cells = np.flatnonzero(~seeded.take(components)) if not seeded.all() else np.zeros(0, np.intp)
    return cells, components.take(cells)


def _worth_keeping(
    scores: np.ndarray, parts: np.ndarray, label: int, whole: int, limits: IslandParameters
) -> np.ndarray:
    """Whether each cell's component is a large share of `whole`, or plainly has its colour."""
    sizes = np.bincount(parts)
    odds = np.bincount(parts, lead(scores, label - 1)) / np.maximum(sizes, 1)
    plain = (odds > np.log(limits.odds)) & (sizes > limits.speck)
    return (plain | (sizes > limits.share * whole))[parts]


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
