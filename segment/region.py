"""The rules for marks and islands when only part of an image is segmented."""

import numpy as np


class Region:
    """Applies the rules for one set of marks, and keeps a note of each one that took effect."""

    def __init__(self, inside: np.ndarray | None) -> None:
        self._inside = inside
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
        from scipy import ndimage

        islands, count = ndimage.label(self._inside, np.ones((3,) * marks.ndim))
        marked = np.bincount(islands[marks != 0], minlength=count + 1) > 0
        if not (unmarked := count - np.count_nonzero(marked)):
            return self._inside
        kept = marked[islands]
        self.notes.append(
            f"{unmarked:,} island{'s' * (unmarked != 1)} of the region "
            f"({np.count_nonzero(self._inside) - np.count_nonzero(kept):,} pixels) had no marks "
            "and got no label. Put a mark on each one that you want."
        )
        return kept
