"""Removes the specks that a glint or noise leaves beside a boundary."""

import math

import numpy as np

from segment.graph.pyramid import Level

_LARGEST = 3  # In cells of the coarser level.


def absorb_specks(
    labels: np.ndarray,
    band: np.ndarray,
    components: np.ndarray,
    level: Level,
    steps: tuple[int, ...],
) -> None:
    """Give the surrounding label to each small component that touches no more of its own.

    Corners count as touching, so a slanting whisker stays. So does a component beside its mark.

    Args:
        labels: The level's, changed in place.
        band: Flat indices, ascending.
        components: For each of those, the number of its component of equal label.
        steps: The size of a coarser cell.
    """
    sizes = np.bincount(components)
    small = np.flatnonzero(sizes.take(components) <= _LARGEST * math.prod(steps))
    cells, components = band[small], components[small]
    around, sources = level.around(cells)
    found = cells.searchsorted(around).clip(max=len(cells) - 1)
    beyond = (cells[found] != around) | (components[found] != components[sources])
    around, sources = around[beyond], sources[beyond]

    surrounding = np.zeros(len(sizes), labels.dtype)
    surrounding[components[sources]] = labels.take(around)
    surrounding[components[sources[labels.take(around) == labels.take(cells[sources])]]] = 0
    absorbed = surrounding[components] > 0
    labels.ravel()[cells[absorbed]] = surrounding[components[absorbed]]
