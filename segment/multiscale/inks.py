"""Follows marked lines on a plain ground by their ink, past those of other inks that they cross.

A pixel at a line's edge mixes ink and ground. That shortens its offset from the ground but does not
turn it, so an ink is known by the offset's direction.
"""

import numpy as np

from segment.evidence.plain_ground import PlainGround, lengths
from segment.graph.coarse_graph import CoarseGraph
from segment.graph.grid import labels_by_component, number_components, of_objects
from segment.multiscale.seeds import MarkedPixels
from segment.parameters.color import PLAIN

_MOST_STROKES, _PROBES = 40, 200
_LEAST_PURE = 4  # Pixels. Where two other inks meet, a few have any colour.


class Inks:
    """Of the strokes that lie on lines. `labels` is empty unless all of the objects' strokes do."""

    def __init__(
        self, graph: CoarseGraph, ground: PlainGround, marked: MarkedPixels, background: int
    ) -> None:
        self._ground, self._background = ground, background
        found = []
        for label, pixels in _strokes(graph, marked, background):
            if (ink := ground.ink_of_line(pixels[:: len(pixels) // _PROBES + 1])) is not None:
                found.append((label, ink))
            elif label != background:
                found.clear()
                break
        self.labels = np.array([label for label, _ in found], np.uint8)
        self._offsets = np.array([ink for _, ink in found]).T

    @property
    def cut(self) -> float:
        """Half the contrast of the objects' faintest."""
        return float(lengths(self._offsets)[self.labels != self._background].min() / 2)

    def follow(self, standing: np.ndarray, marks: np.ndarray) -> np.ndarray:
        """The objects' labels in a mask of what stands out, and 0 elsewhere.

        A piece with no mark is an object's if it has that object's ink alone, and is joined to a
        marked line through the mask. All is 0 if any piece has the marks of two labels.
        """
        everything = number_components(standing)
        seeded = np.zeros(everything.max() + 1, bool)
        seeded[everything[of_objects(marks, self._background) & standing]] = True
        pixels = np.flatnonzero(seeded.take(everything))
        offsets, strengths = self._ground.offsets(pixels), lengths(self._offsets)
        directions = self._offsets / strengths
        kin = directions.T @ directions > np.cos(PLAIN.turn)
        along = directions.T @ offsets
        nearest = along.argmax(axis=0)
        own = along.max(axis=0) > np.maximum(
            np.cos(PLAIN.turn) * lengths(offsets), strengths[nearest] / 2
        )
        pure = lengths(offsets - self._offsets[:, nearest]) < PLAIN.alike * strengths[nearest] / 2
        labels, firsts = np.zeros(marks.shape, np.uint8), kin.argmax(axis=0)
        for ink in np.unique(firsts):
            owners, inked = np.unique(self.labels[firsts == ink]), own & (firsts[nearest] == ink)
            mask = np.zeros(marks.shape, bool)
            mask.flat[pixels[inked]] = True
            places = np.nonzero(mask & np.isin(marks, owners))
            pieces, lowest, highest = labels_by_component(mask, places, marks[places])
            if np.any((highest > 0) & (lowest != highest)):
                return np.zeros_like(labels)
            if len(owners) == 1:
                counts = np.bincount(pieces.take(pixels[inked & pure]), minlength=len(highest))
                highest[counts >= _LEAST_PURE] = owners[0]
            labels.flat[pixels[inked]] = highest[pieces.take(pixels[inked])]
        return labels * (labels != self._background)


def _strokes(
    graph: CoarseGraph, marked: MarkedPixels, background: int
) -> list[tuple[int, np.ndarray]]:
    """Each one's label and pixels, the background's last. Marks are one if their cells touch."""
    cells = graph.level.holding(marked.pixels, graph.levels[0])
    painted = np.zeros(graph.level.shape, bool)
    painted.flat[cells] = True
    names = 256 * number_components(painted).take(cells) + marked.labels
    found = sorted(np.unique(names).tolist(), key=lambda name: name % 256 == background)
    return [(at % 256, marked.pixels[names == at]) for at in found if len(found) <= _MOST_STROKES]
