"""Chooses the coarse cells whose pixels are decided again, and among which labels.

A set of labels is a bit mask, in which label l is bit l − 1.
"""

import numpy as np

from segment.evidence.source import Evidence
from segment.graph.grid import boundaries, dilate, number_components, smooth
from segment.graph.pyramid import Level
from segment.multiscale.grouping import MOST_GROUPS

_BITS = np.zeros(256, np.uint16)  # Unmarked and disputed cells have none.
_BITS[1 : MOST_GROUPS + 1] = 1 << np.arange(MOST_GROUPS)
_MOST_FOLLOWED = 2  # Times the cells on the boundary, which keeps the band's cost bounded.
_ALWAYS_FOLLOWED = 5_000
_FOREIGN_ODDS = 26.0
_MOSTLY = 0.7  # Of the cells round a mark. A dot that only trims a whisker has fewer in it.


def candidate_labels(
    labels: np.ndarray,
    upsampled: np.ndarray,
    coarser: Level,
    finer: Level,
    marks: np.ndarray | None,
) -> np.ndarray:
    """A set for cells on a boundary and round contradicted marks; else 0."""
    own = _BITS.take(labels)
    candidates = dilate(own)
    candidates *= boundaries(labels)
    if marks is not None:
        contradicted = marks != upsampled
        contradicted &= marks != 0
        if len(cells := np.flatnonzero(contradicted)):
            claims = np.zeros_like(own)
            np.bitwise_or.at(
                claims.ravel(), coarser.holding(cells, finer), _BITS[marks.take(cells)]
            )
            claims = dilate(claims, coarser.steps)
            candidates |= (claims | own) * ((claims & ~own) > 0)
    return candidates


def follow_thin_parts(
    candidates: np.ndarray, labels: np.ndarray, coarser: Level, finer: Level, evidence: Evidence
) -> None:
    """Widen the band, ring by ring, through cells that hold another candidate's colour.

    A whisker vanishes when its cells are averaged. Only its own length is searched.
    """
    seen = candidates > 0
    ring = np.flatnonzero(seen)
    sets = candidates[ring]
    allowance = max(_MOST_FOLLOWED * len(ring), _ALWAYS_FOLLOWED)
    while len(ring) and allowance > 0:
        pixels, owners = coarser.held(ring, finer)
        scores = evidence.predict(finer, pixels)
        own = scores[labels.take(ring).take(owners) - 1, np.arange(len(pixels))]
        likelier = _BITS[1 : len(scores) + 1] @ (scores > own + np.log(_FOREIGN_ODDS))
        found = np.bincount(owners[likelier & sets.take(owners) > 0], minlength=len(ring)) > 0
        ring, sets = ring[found], sets[found]
        candidates[ring] = sets
        around, sources = coarser.around(ring)
        fresh = ~seen[around]
        ring, first = np.unique(around[fresh], return_index=True)
        sets = sets[sources[fresh][first]] | _BITS[labels.take(ring)]
        seen[ring] = True
        allowance -= len(ring)


def without_marked_branches(
    followed: np.ndarray, band: np.ndarray, marked: np.ndarray
) -> np.ndarray:
    """`followed`, less each branch off the `band` that goes round one of the `marked` cells.

    That is no whisker, but something of the same colour that the user has told apart.
    """
    beyond = (followed > 0) & (band == 0)
    if len(marked := marked[beyond.take(marked)]):
        marked = marked[smooth(beyond.astype(np.float32), 4).take(marked) > _MOSTLY]
    if not len(marked):
        return followed
    branches = number_components(beyond)
    return np.where(np.isin(branches, branches.take(marked)) & beyond, 0, followed)
