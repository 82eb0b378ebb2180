"""Masks as polygons. No format has holes, so each is joined to its outline by a cut of no width."""

import numpy as np

_AREA_ERROR = 1 / 40
"""The tolerance of simplifying, times the perimeter, as a share of the area."""


def edge_polygons(mask: np.ndarray) -> list[np.ndarray]:
    """An (n, 2) array of x, y for each connected component, along the edges of its pixels.

    For readers that fill the pixels whose centre lies inside, as pycocotools does.
    """
    return _trace(mask, level=0.5)


def inner_polygons(mask: np.ndarray) -> list[np.ndarray]:
    """Through the outermost pixels, for readers that draw the outline too: OpenCV and Pillow.

    Some round a vertex and some truncate it. A quarter into its pixel, both find the same one.
    """
    return [np.floor(polygon) + 0.25 for polygon in _trace(mask, level=0.99)]


def joined(rings: list[np.ndarray]) -> np.ndarray:
    """One polygon that visits each further ring from a nearby vertex, and returns the same way."""
    whole = rings[0]
    for ring in rings[1:]:
        there = _nearest(ring, whole[_nearest(whole, ring.mean(axis=0))])
        here = _nearest(whole, ring[there])
        whole = np.concatenate([whole[: here + 1], ring[there:], ring[: there + 1], whole[here:]])
    return whole


def _trace(mask: np.ndarray, level: float) -> list[np.ndarray]:
    from contourpy import contour_generator

    # Padding closes the outlines that touch the border, and moves the origin by a pixel.
    contours = contour_generator(z=np.pad(mask, 1), fill_type="OuterOffset").filled(level, 2)
    components = [
        np.split(points - 0.5, starts[1:-1]) for points, starts in zip(*contours, strict=True)
    ]
    perimeter = sum(len(ring) for rings in components for ring in rings)
    tolerance = min(1.0, _AREA_ERROR * np.count_nonzero(mask) / max(perimeter, 1))
    return [joined([_simplified(ring, tolerance) for ring in rings]) for rings in components]


def _simplified(ring: np.ndarray, tolerance: float) -> np.ndarray:
    """Douglas and Peucker (1973), splitting all stretches at once. `ring` ends where it starts.

    scikit-image's version takes them one by one, which costs more than segmenting a box.
    """
    points = ring[:, 0] + 1j * ring[:, 1]
    kept = np.zeros(len(ring), bool)
    kept[np.linspace(0, len(ring) - 1, 4).astype(int)] = True
    points, closing = points[:-1], points
    while True:
        ends = np.flatnonzero(kept)
        stretch = np.cumsum(kept[:-1]) - 1
        start, chord = closing[ends[stretch]], np.diff(closing[ends])[stretch]
        along = ((points - start) * chord.conj()).real / np.maximum(abs(chord) ** 2, 1e-12)
        distance = abs(points - start - along.clip(0, 1) * chord)
        worst = np.maximum.reduceat(distance, ends[:-1])
        farthest = np.flatnonzero((distance == worst[stretch]) & (distance > tolerance))
        if not farthest.size:
            return ring[ends[:-1]]
        kept[farthest[np.unique(stretch[farthest], return_index=True)[1]]] = True


def _nearest(points: np.ndarray, target: np.ndarray) -> int:
    return int(np.square(points - target).sum(axis=1).argmin())
