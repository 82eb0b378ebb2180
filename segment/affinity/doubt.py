"""Chooses the coarse cells whose pixels are decided again, and among which labels.

A set of labels is a bit mask, in which label l is bit l − 1.
"""

import numpy as np

from segment.affinity.folding import MOST_CLASSES
from segment.affinity.grid import boundaries, dilate
from segment.affinity.palette import Palette
from segment.affinity.pyramid import Level

_BITS = np.zeros(256, np.uint16)  # Unmarked and disputed cells have none.
_BITS[1 : MOST_CLASSES + 1] = 1 << np.arange(MOST_CLASSES)
_MOST_FOLLOWED = 2  # Times the cells on the boundary, which keeps the band's cost bounded.
_ALWAYS_FOLLOWED = 5_000


def candidate_labels(
    labels: np.ndarray,
    enlarged: np.ndarray,
    coarser: Level,
    finer: Level,
    marks: np.ndarray | None,
    palette: Palette,
) -> np.ndarray:
    """A set for cells on a boundary, round contradicted marks, and along thin parts; else 0."""
    own = _BITS.take(labels)
    candidates = dilate(own, combine=np.bitwise_or)
    candidates *= boundaries(labels)
    if marks is not None:
        contradicted = marks != enlarged
        contradicted &= marks != 0
        if len(cells := np.flatnonzero(contradicted)):
            claims = np.zeros_like(own)
            np.bitwise_or.at(
                claims.ravel(), coarser.holding(cells, finer), _BITS[marks.take(cells)]
            )
            claims = dilate(claims, coarser.steps, np.bitwise_or)
            candidates |= (claims | own) * ((claims & ~own) > 0)
    _follow_thin_parts(candidates.ravel(), labels, coarser, finer, palette)
    return candidates


def _follow_thin_parts(
    candidates: np.ndarray, labels: np.ndarray, coarser: Level, finer: Level, palette: Palette
) -> None:
    """Spread the doubt, ring by ring, through cells that hold another candidate's colour.

    A whisker vanishes when its cells are averaged. Only its own length is searched.
    """
    seen = candidates > 0
    ring = np.flatnonzero(seen)
    sets = candidates[ring]
    allowance = max(_MOST_FOLLOWED * len(ring), _ALWAYS_FOLLOWED)
    while len(ring) and allowance > 0:
        pixels, owners = coarser.held(ring, finer)
        likelier = palette.far_likelier(finer.at(pixels), labels.take(ring).take(owners))
        found = np.bincount(owners[likelier & sets.take(owners) > 0], minlength=len(ring)) > 0
        ring, sets = ring[found], sets[found]
        candidates[ring] = sets
        around, sources = coarser.around(ring)
        fresh = ~seen[around]
        ring, first = np.unique(around[fresh], return_index=True)
        sets = sets[sources[fresh][first]] | _BITS[labels.take(ring)]
        seen[ring] = True
        allowance -= len(ring)
