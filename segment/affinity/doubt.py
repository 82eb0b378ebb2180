"""Chooses the coarse cells whose pixels are decided again at the finer level."""

from itertools import product

import numpy as np

from segment.affinity.grid import boundaries, dilate, pool_maximum
from segment.affinity.palette import Palette
from segment.affinity.pyramid import Level

WIDER = 0
FOLLOW_THIN_PARTS = True
_MOST_FOLLOWED = 2  # Times the cells on the boundary, which keeps the band's cost bounded.
_ALWAYS_FOLLOWED = 5_000


def doubtful_cells(
    labels: np.ndarray,
    enlarged: np.ndarray,
    coarser: Level,
    finer: Level,
    marks: np.ndarray | None,
    palette: Palette,
) -> np.ndarray:
    """Cells on a boundary, round marks that the labels contradict, and along thin parts."""
    doubt = boundaries(labels)
    for _ in range(WIDER):
        doubt = dilate(doubt, coarser.steps)
    if marks is not None:
        contradicted = marks != enlarged
        contradicted &= marks != 0
        if contradicted.any():
            doubt |= dilate(pool_maximum(contradicted, coarser.steps), coarser.steps)
    if FOLLOW_THIN_PARTS:
        _follow_thin_parts(doubt, labels, coarser, finer, palette)
    return doubt


def finer_cells(cells: np.ndarray, coarser: Level, finer: Level) -> tuple[np.ndarray, np.ndarray]:
    """The flat indices of the finer cells inside these, and which of `cells` each is in."""
    offsets = np.indices(coarser.steps).reshape(len(coarser.steps), -1)
    corners = [
        place * step
        for place, step in zip(np.unravel_index(cells, coarser.shape), coarser.steps, strict=True)
    ]
    flat, owners = _shifted(corners, offsets, finer)
    return flat, owners


def _shifted(places: list[np.ndarray], offsets: np.ndarray, level: Level) -> tuple[np.ndarray, ...]:
    """Every place at every offset, (axes, m), that is inside the level, and the place it is from."""
    flat, valid = 0, True
    for place, offset, length in zip(places, offsets, level.shape, strict=True):
        moved = place[:, None] + offset
        flat, valid = flat * length + moved, valid & (moved >= 0) & (moved < length)
    if level.inside is not None:
        valid &= level.inside.take(flat, mode="clip")
    kept = np.flatnonzero(valid)
    return np.take(flat, kept), kept // offsets.shape[1]


def _follow_thin_parts(
    doubt: np.ndarray, labels: np.ndarray, coarser: Level, finer: Level, palette: Palette
) -> None:
    """Spread the doubt, ring by ring, through cells that hold another segment's colour.

    A whisker vanishes when its cells are averaged. Only its own length is searched.
    """
    offsets = np.array(list(product((-1, 0, 1), repeat=labels.ndim))).T
    seen = doubt.ravel().copy()
    ring = np.flatnonzero(doubt)
    allowance = max(_MOST_FOLLOWED * len(ring), _ALWAYS_FOLLOWED)
    while len(ring) and allowance > 0:
        pixels, owners = finer_cells(ring, coarser, finer)
        foreign = palette.foreign(finer.at(pixels), labels.take(ring).take(owners))
        found = ring[np.bincount(owners[foreign], minlength=len(ring)) > 0]
        doubt.ravel()[found] = True
        around = _shifted(list(np.unravel_index(found, labels.shape)), offsets, coarser)[0]
        ring = np.unique(around[~seen[around]])
        seen[ring] = True
        allowance -= len(ring)
