"""The rules for marks and islands when only part of an image is segmented."""

import numpy as np

from segment.graph.grid import labels_by_component


class Region:
    """Applies the rules for one set of marks, and keeps a note of each one that took effect."""

    def __init__(self, inside: np.ndarray | None) -> None:
        self._inside = inside
        self._settled: np.ndarray | None = None
        self.notes: list[str] = []

    def clip(self, marks: np.ndarray) -> np.ndarray:
        """Marks outside the region are ignored."""
        if self._inside is None:
            return marks
        clipped = marks * self._inside
        if ignored := np.count_nonzero(marks) - np.count_nonzero(clipped):
            self.notes.append(
                f"{ignored:,} marked pixels were ignored: they are outside the region of "
                "interest, transparent or NaN."
            )
        return clipped

    def without_unmarked_islands(self, marks: np.ndarray) -> np.ndarray | None:
        """An island that holds no mark belongs to no segment. Corners count as touching."""
        if self._inside is None:
            return None
        islands, lowest, highest = labels_by_component(
            self._inside, np.nonzero(marks), marks[marks != 0]
        )
        if (sole := np.where(lowest == highest, highest, 0)).any():
            self._settled = sole[islands]
        if not (unmarked := int(np.count_nonzero(highest[1:] == 0))):
            return self._inside
        kept = (highest > 0)[islands]
        self.notes.append(
            f"{unmarked:,} island{'s' * (unmarked != 1)} of the region "
            f"({np.count_nonzero(self._inside) - np.count_nonzero(kept):,} pixels) had no marks "
            "and got no label. Put a mark on each one that you want."
        )
        return kept

    def settle(self, labels: np.ndarray) -> np.ndarray:
        """An island whose marks all have one label takes it whole, however near the next one is."""
        if self._settled is None:
            return labels
        return np.where(self._settled > 0, self._settled, labels)
