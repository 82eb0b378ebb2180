"""Evidence from SAM 2.1: it proposes masks for each stroke or box, and the marks weigh them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.special import softmax

from segment.evidence.sam_network import Embedding
from segment.evidence.sam_strokes import GRID, Stroke
from segment.graph.resizing import resize_nearest
from segment.prompts import Box, Prompts

Query = tuple[tuple[float, float, int], ...]
_OUTSIDE, _INSIDE, _TOP_LEFT, _BOTTOM_RIGHT = range(4)  # SAM's kinds of point.
SURE = 8.0
"""Logits are clipped to this, so that no one mask outvotes the others."""


@dataclass(frozen=True)
class ProposalParameters:
    covered: float = 20.0
    trespass: float = 20.0
    stability: float = 8.0
    area: float = 2.0
    whole: float = 1.8
    guess: float = 30.0
    bias: float = 0.3
    agreed: float = 0.97


PROPOSALS = ProposalParameters()


class Proposals:
    def __init__(self, embedding: Embedding) -> None:
        self._embedding = embedding
        self._masks: dict[Query, np.ndarray] = {}

    def masks(self, queries: Sequence[Query]) -> np.ndarray:
        for query in queries:
            if query not in self._masks:
                masks = self._embedding.decode([query])[0][0]
                self._masks[query] = masks.clip(-SURE, SURE).astype(np.float16)
        return np.concatenate([self._masks[query] for query in queries], dtype=np.float32).reshape(
            -1, GRID * GRID
        )


def object_logits(
    proposals: Proposals, label: int, strokes: list[Stroke], prompts: Prompts
) -> np.ndarray:
    own = [stroke for stroke in strokes if stroke.label == label]
    foreign = _by_label([stroke for stroke in strokes if stroke.label != label])
    logits = np.full(GRID * GRID, -SURE, np.float32)
    shape = prompts.strokes.shape
    boxes = [box for box in prompts.boxes if box.label == label]
    within = np.full(GRID * GRID, not boxes)
    for box in boxes:
        query = _corners(box, shape)
        inside, guess = _on_grid(box, shape)
        within |= inside
        masks = np.where(inside, proposals.masks([query]), -SURE)
        cells = [stroke.cells[inside[stroke.cells]] for stroke in own]
        logits = np.maximum(
            logits, _weigh(masks, np.concatenate([np.zeros(0, int), *cells]), foreign, guess)
        )
    for stroke in own:
        if np.mean(logits[stroke.cells] > 0) < PROPOSALS.agreed:
            queries = [tuple((*at, _INSIDE) for at in stroke.points(n)) for n in _counts(stroke)]
            logits = np.maximum(logits, _weigh(proposals.masks(queries), stroke.cells, foreign))
    return np.where(within, logits, -SURE).reshape(GRID, GRID)


def _counts(stroke: Stroke) -> tuple[int, ...]:
    return (1,) if np.ptp(stroke.places, axis=0).max() < 0.03 else (2, 3)


def _weigh(
    masks: np.ndarray, own: np.ndarray, foreign: list[np.ndarray], guess: np.ndarray | None = None
) -> np.ndarray:
    weights, inside = PROPOSALS, masks > 0
    stability = ((masks > 1).sum(axis=1) + 1) / ((masks > -1).sum(axis=1) + 2)
    scores = weights.stability * stability + weights.area * np.log(inside.mean(axis=1) + 1e-3)
    scores[1::4] += weights.whole
    if len(own):
        scores += weights.covered * inside[:, own].mean(axis=1)
    if foreign:
        shares = [inside[:, cells].mean(axis=1) for cells in foreign]
        scores -= weights.trespass * np.sqrt(np.max(shares, axis=0))
    if guess is not None:
        scores += weights.guess * (inside & guess).sum(axis=1) / ((inside | guess).sum(axis=1) + 1)
    return softmax(scores).astype(np.float32) @ masks + weights.bias


def _by_label(strokes: list[Stroke]) -> list[np.ndarray]:
    cells: dict[int, list[np.ndarray]] = {}
    for stroke in strokes:
        cells.setdefault(stroke.label, []).append(stroke.cells)
    return [np.concatenate(parts) for parts in cells.values()]


def _corners(box: Box, shape: tuple[int, ...]) -> Query:
    (top, left), (bottom, right) = np.divide([box.start, box.stop], shape).tolist()
    return (top, left, _TOP_LEFT), (bottom, right, _BOTTOM_RIGHT)


def _on_grid(box: Box, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray | None]:
    """The cells that the box touches, and those of its first guess."""
    start = np.multiply(box.start, GRID) // shape
    stop = -(np.multiply(box.stop, -GRID) // shape)
    window = tuple(map(slice, start, stop))
    inside, guess = np.zeros((2, GRID, GRID), bool)
    inside[window] = True
    if box.mask is None:
        return inside.ravel(), None
    guess[window] = resize_nearest(box.mask, tuple(stop - start))
    return inside.ravel(), guess.ravel()
