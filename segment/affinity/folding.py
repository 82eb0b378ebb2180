"""Many segments as a few classes, so that cost does not grow as pixels × segments.

Segments that lie far apart share a class, as countries share colours on a map.
"""

import numpy as np

from segment.affinity.grid import labels_by_piece
from segment.spectral.embedding import in_order_of_appearance

MOST_CLASSES = 10
_MOST_ALONE = 3
_WIDESPREAD = 0.3
_POINTS_PER_LABEL = 12


class Folding:
    """Args:
    points: (m, axes), pixels that are known to have a label.
    labels: (m,), theirs, 1..k.
    spacing: The size of a pixel.
    """

    def __init__(self, points: np.ndarray, labels: np.ndarray, spacing: np.ndarray) -> None:
        self._points, self._labels, self._spacing = points, labels, spacing
        self.classes = np.concatenate([[0], self._assign()]).astype(np.uint8)
        """The class of each label, with 0 for 0."""

    def _assign(self) -> np.ndarray:
        """Each label joins the class whose nearest member is furthest away."""
        from scipy.spatial.distance import cdist

        order = np.argsort(self._labels, kind="stable")
        groups = np.split(self._points[order] * self._spacing, np.bincount(self._labels).cumsum())
        groups = [group[:: len(group) // _POINTS_PER_LABEL + 1] for group in groups[1:-1]]
        places, starts = np.vstack(groups), np.cumsum([0, *map(len, groups[:-1])])
        extents = np.array([np.linalg.norm(np.ptp(group, axis=0)) for group in groups])
        widespread = extents > _WIDESPREAD * np.linalg.norm(np.ptp(places, axis=0))

        gaps = np.full((MOST_CLASSES, len(groups)), np.inf)
        classes = np.zeros(len(groups), int)
        for rank, label in enumerate(np.argsort(-extents, kind="stable")):
            classes[label] = chosen = gaps[:, label].argmax()
            if widespread[label] and rank < _MOST_ALONE:  # Such as a background: it touches all.
                gaps[chosen] = -1
            distances = np.minimum.reduceat(cdist(groups[label], places).min(axis=0), starts)
            gaps[chosen] = np.minimum(gaps[chosen], distances)
        return in_order_of_appearance(classes) + 1  # So that label 1 stays class 1.

    def unfold(self, classes: np.ndarray) -> np.ndarray:
        """A piece of a class takes the one label known in it; else each pixel takes the nearest."""
        from scipy.spatial import KDTree

        labels = np.zeros(classes.shape, np.uint16)
        for name in range(1, int(self.classes.max()) + 1):
            members = self.classes[self._labels] == name
            points, known = self._points[members], self._labels[members].astype(np.uint16)
            mask = classes == name
            pieces, lowest, highest = labels_by_piece(mask, tuple(points.T), known)
            labels[mask] = np.where(lowest == highest, highest, 0)[pieces[mask]]
            open_ = np.nonzero(mask & (labels == 0))
            tree = KDTree(points * self._spacing)
            labels[open_] = known[tree.query(np.transpose(open_) * self._spacing)[1]]
        return labels
