"""Evidence from SAM 2.1: it proposes masks for each stroke or box, and the marks weigh them.

Many points along a stroke make SAM return the stroke's surroundings, and its own score prefers
parts to wholes. So each query holds few points, and the choice among the masks is made here.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.special import softmax

from segment.evidence.sam_network import (
    BOTTOM_RIGHT,
    INSIDE,
    OUTSIDE,
    SURE,
    TOP_LEFT,
    Embedding,
    Query,
)
from segment.evidence.sam_strokes import GRID, Stroke, cells_of, on_grid
from segment.parameters.learned import PROPOSALS
from segment.prompts import Box

_MOST_ANCHORS, _MOST_CORRECTIONS = 6, 24
_SURVEYED = 4  # Points along each side.


class ObjectEstimate:
    """One object's logits, (GRID, GRID), from its own boxes and strokes and from all others."""

    def __init__(
        self,
        embedding: Embedding,
        label: int,
        strokes: list[Stroke],
        boxes: list[Box],
        shape: tuple[int, ...],
    ) -> None:
        self._embedding, self._label, self._strokes = embedding, label, strokes
        self._own = [stroke for stroke in strokes if stroke.label == label]
        self._foreign = _foreign_cells(strokes, label)
        self._within = np.full((GRID, GRID), not boxes)
        self.logits = np.full((GRID, GRID), -SURE, np.float32)
        for box in boxes:
            self._add_box(box, shape)
        asked = [stroke for stroke in self._own if self._add_stroke(stroke)][:_MOST_ANCHORS]
        self._anchors = box_query(boxes[0], shape) if len(boxes) == 1 else ()
        for stroke in asked:
            self._anchors += _point_query(stroke, 2 if len(asked) < 3 else 1)

    @property
    def stability(self) -> float:
        """Near 1 where the outline is sharp and the proposals agree."""
        return float(_stability(self.logits.reshape(1, -1), PROPOSALS.deep)[0])

    @property
    def misfit(self) -> float:
        """The largest share of one segment's strokes that lies on the wrong side, dots aside."""
        inside = self.logits.ravel() > 0
        wrong = defaultdict(list)
        for stroke in self._strokes:
            if not stroke.is_dot:
                wrong[stroke.label].append(inside[stroke.cells] != (stroke.label == self._label))
        return float(max((np.concatenate(parts).mean() for parts in wrong.values()), default=0))

    def correct(self) -> None:
        """Show SAM the estimate and the marks that contradict it, as it was trained to be."""
        corrections = self._contradicted()[:_MOST_CORRECTIONS]
        if corrections:
            kinds = [INSIDE if stroke.label == self._label else OUTSIDE for stroke in corrections]
            points = [(*s.points(1)[0], kind) for s, kind in zip(corrections, kinds, strict=True)]
            revised = self._embedding.revise((*self._anchors, *points), self.logits).mean(axis=0)
            revised += PROPOSALS.memory * (self.logits - revised)
            # Object marks can only add and others only remove, and most of all near themselves.
            for kind, sign in ((INSIDE, 1), (OUTSIDE, -1)):
                if chosen := [s for s, k in zip(corrections, kinds, strict=True) if k == kind]:
                    claim = sign * revised - _fading(cells_of(chosen))
                    self._keep(sign * np.maximum(sign * self.logits, claim))
        self._drop_crumbs()

    def _add_box(self, box: Box, shape: tuple[int, ...]) -> None:
        inside = on_grid(replace(box, mask=None), shape)
        self._within |= inside
        masks = self._embedding.masks([box_query(box, shape)])
        if box.mask is not None and (guess := on_grid(box, shape)).any():
            masks = (masks + PROPOSALS.guess * _signed_depth(guess)).clip(-SURE, SURE)
        own = cells_of(self._own)
        self._add(np.where(inside, masks, -SURE), own[inside.take(own)])
        if not (self.logits[inside] > 0).any():  # Too small for SAM, so the graph decides.
            self.logits[inside] = 1

    def _add_stroke(self, stroke: Stroke) -> bool:
        if np.mean(self.logits.take(stroke.cells) > 0) >= PROPOSALS.agreed:
            return False
        queries = [_point_query(stroke, count) for count in ((1,) if stroke.is_dot else (2, 3))]
        self._add(self._embedding.masks(queries), stroke.cells)
        return True

    def _add(self, masks: np.ndarray, own: np.ndarray) -> None:
        """Unite the object with the mean of these masks, weighed by how well they fit."""
        weights, flat = PROPOSALS, masks.reshape(len(masks), -1)
        scores = weights.stability * _stability(flat, 1)
        scores += weights.area * np.log(np.count_nonzero(flat > 0, axis=1) / GRID**2 + 1e-3)
        scores[1::4] += weights.whole
        if len(own):
            scores += weights.covered * (flat[:, own] > 0).mean(axis=1)
        shares = [(flat[:, cells] > weights.deep).mean(axis=1) for cells in self._foreign]
        scores -= weights.trespass * np.sqrt(np.max(shares, axis=0, initial=0))
        mean = np.tensordot(softmax(scores).astype(np.float32), masks, 1)
        self._keep(np.maximum(self.logits, mean + weights.bias))

    def _keep(self, logits: np.ndarray) -> None:
        np.copyto(self.logits, logits, "same_kind", self._within)

    def _contradicted(self) -> list[Stroke]:
        """The part of each stroke that lies on the wrong side."""
        parts = []
        for stroke in self._strokes:
            wrong = (self.logits.take(stroke.cells) > 0) != (stroke.label == self._label)
            if wrong.mean() > PROPOSALS.contradicted:
                parts.append(replace(stroke, places=stroke.places[wrong]))
        return parts

    def _drop_crumbs(self) -> None:
        area = np.count_nonzero(self.logits > 0)
        others = [stroke for stroke in self._strokes if stroke.label != self._label]
        for sign, strokes, share in (
            (1, self._own, PROPOSALS.crumb),
            (-1, others, PROPOSALS.pinhole),
        ):
            components = ndimage.label(sign * self.logits > 0, np.ones((3, 3)))[0]
            small = np.bincount(components.ravel()) < share * area
            small[0] = small[components.take(cells_of(strokes))] = False
            self._keep(np.where(small[components], -sign * PROPOSALS.deep, self.logits))


def survey(embedding: Embedding) -> tuple[np.ndarray, np.ndarray]:
    """The masks for a lattice of points over the picture, and how far to trust each."""
    places = ((np.arange(_SURVEYED) + 0.5) / _SURVEYED).tolist()
    masks = embedding.masks([((y, x, INSIDE),) for y in places for x in places])
    return masks, _stability(masks.reshape(len(masks), -1), 1) ** 2


def box_query(box: Box, shape: tuple[int, ...]) -> Query:
    (top, left), (bottom, right) = np.divide([box.start, box.stop], shape).tolist()
    return (top, left, TOP_LEFT), (bottom, right, BOTTOM_RIGHT)


def _point_query(stroke: Stroke, count: int) -> Query:
    return tuple((y, x, INSIDE) for y, x in stroke.points(1 if stroke.is_dot else count))


def _foreign_cells(strokes: Sequence[Stroke], label: int) -> list[np.ndarray]:
    """The cells of each other segment's marks. Beside longer strokes, dots only correct."""
    by_label = defaultdict(list)
    for stroke in strokes:
        by_label[stroke.label].append(stroke)
    by_label.pop(label, None)
    return [cells_of([s for s in own if not s.is_dot] or own) for own in by_label.values()]


def _stability(masks: np.ndarray, margin: float) -> np.ndarray:
    above, near = (np.count_nonzero(masks > level, axis=1) for level in (margin, -margin))
    return (above + 1) / (near + 2)


def _fading(cells: np.ndarray) -> np.ndarray:
    away = np.ones((GRID, GRID), bool)
    away.ravel()[cells] = False
    return PROPOSALS.fading * np.log((ndimage.distance_transform_edt(away) + 4) / PROPOSALS.reach)


def _signed_depth(mask: np.ndarray) -> np.ndarray:
    """The distance from the outline, positive inside, in roots of the area."""
    depth = ndimage.distance_transform_edt(mask) - ndimage.distance_transform_edt(~mask)
    return (depth / np.sqrt(np.count_nonzero(mask))).astype(np.float32)
