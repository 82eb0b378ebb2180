"""Removes the specks that a glint or noise leaves beside a boundary."""

import math

import numpy as np

from segment.affinity.pyramid import Level

_LARGEST = 3  # In cells of the coarser level.


def absorb_specks(
    labels: np.ndarray, band: np.ndarray, pieces: np.ndarray, level: Level, steps: tuple[int, ...]
) -> None:
    """Give the surrounding label to each small piece that touches no more of its own.

    Corners count as touching, so a slanting whisker stays. So does a piece beside its mark.

    Args:
        labels: The level's, changed in place.
        band: Flat indices, ascending.
        pieces: For each of those, the number of its piece of equal label.
        steps: The size of a coarser cell.
    """
    sizes = np.bincount(pieces)
    small = np.flatnonzero(sizes.take(pieces) <= _LARGEST * math.prod(steps))
    cells, pieces = band[small], pieces[small]
    around, sources = level.around(cells)
    found = cells.searchsorted(around).clip(max=len(cells) - 1)
    beyond = (cells[found] != around) | (pieces[found] != pieces[sources])
    around, sources = around[beyond], sources[beyond]

    surrounding = np.zeros(len(sizes), labels.dtype)
    surrounding[pieces[sources]] = labels.take(around)
    surrounding[pieces[sources[labels.take(around) == labels.take(cells[sources])]]] = 0
    absorbed = surrounding[pieces] > 0
    labels.ravel()[cells[absorbed]] = surrounding[pieces[absorbed]]
