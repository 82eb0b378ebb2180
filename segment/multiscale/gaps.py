"""Sorts what a mask of a picture leaves over into the open ground, holes and pinholes."""

import numpy as np
from scipy import ndimage


class Gaps:
    """A gap is open if it reaches the edge or holds a mark of the background.

    Any other is a hole if the ground shows in it, five pixels wide, and else a pinhole.
    """

    def __init__(self, objects: np.ndarray, bare: np.ndarray, marked: np.ndarray) -> None:
        gaps, count = ndimage.label(~objects)
        is_open, shows = np.zeros((2, count + 1), bool)
        is_open[gaps[[0, -1]]] = is_open[gaps[:, [0, -1]]] = is_open[gaps[marked]] = True
        shows[gaps[ndimage.binary_erosion(bare & ~objects, iterations=2)]] = True
        self._gaps = gaps
        kinds = np.array([is_open, shows & ~is_open, ~shows & ~is_open])
        self._open, self._holes, self._pinholes = kinds & (np.arange(count + 1) > 0)

    @property
    def widest_hole(self) -> float:
        """The root of its area."""
        return float(np.sqrt(np.bincount(self._gaps[self._holes[self._gaps]]).max(initial=0)))

    def only_in_holes(self, painted: np.ndarray) -> bool:
        """Whether paint lies in a hole but on no open ground, where a wide brush would spill."""
        reached = self._gaps[painted]
        return bool(self._holes[reached].any() and not self._open[reached].any())

    def fill_pinholes(self, labels: np.ndarray) -> None:
        """Each takes the label above it, in place. `labels` has 0 in the gaps."""
        rows, columns = np.nonzero(self._pinholes[self._gaps])
        numbers, owners = self._gaps[rows, columns], np.zeros(len(self._open), labels.dtype)
        np.maximum.at(owners, numbers, labels[rows - 1, columns])
        labels[rows, columns] = owners[numbers]
