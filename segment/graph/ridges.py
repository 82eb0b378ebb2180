"""The ridges of a picture's brightness, and how well strokes run along them."""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from segment.graph.coarse_graph import CoarseGraph
from segment.graph.filters import blur, blur_reach, curvature_reach, curvatures, extremes, middle
from segment.graph.grid import Shape
from segment.graph.pyramid import Level

_PATCHES, _PATCH_RADIUS, _PATCH_BLUR = 150, 6, 1.2


class Ridges(NamedTuple):
    """Attributes:
    strengths, peaks: Of the ridge at each cell of a level, and of the strongest one near it.
    marked: The peaks at the marked cells.
    factors: The level's.
    """

    strengths: np.ndarray
    peaks: np.ndarray
    marked: np.ndarray
    factors: Shape

    @property
    def usual(self) -> float:
        return float(np.median(self.marked))


def find_ridges(graph: CoarseGraph, level: Level, marked: np.ndarray, scale: float) -> Ridges:
    """The dark ones or the bright ones, whichever are marked, after a blur of this deviation."""
    sizes, deviation = level.spacing / level.spacing.min(), scale / level.spacing.min()
    variance = deviation**2
    halo = [[blur_reach(size, 0, variance) + curvature_reach(size, variance)] * 2 for size in sizes]
    framed = np.pad(graph.channels.brightness(level.values), halo, "symmetric")
    smooth = blur(framed, sizes, 0, variance)
    trace, anisotropy = curvatures(smooth, sizes, variance, level.shape)
    # A line curves more sharply than its sides do, which a loose stroke covers too.
    if np.sum(trace[marked] ** 3) < 0:
        smooth, trace = -smooth, -trace
    # Less a share of the curvature along it, which a spot has.
    gap = np.float32(math.sqrt(2)) * anisotropy
    strengths = trace + gap - np.abs(trace - gap) / 2
    # The foot of a step curves as well, but it has no depth.
    depths = ndimage.black_tophat(smooth, 2 * math.ceil(3 * deviation) + 1)
    strengths = np.minimum(strengths, 3 * middle(depths, level.shape))
    strengths /= np.float32(math.sqrt(scale))  # Lindeberg's (1998) normalisation for ridges.
    slack = max(2, int(graph.level.spacing.min() / level.spacing.min() / 2))
    peaks = extremes(np.pad(strengths, slack, "edge"), (slack, slack))[1]
    return Ridges(strengths, peaks, peaks[marked], level.factors)


def alignment(graph: CoarseGraph, level: Level, marked: np.ndarray) -> float:
    """1 where strokes run along the picture's grain, 0 by chance, and −1 where they cross it."""
    places, side = np.argwhere(marked), slice(-_PATCH_RADIUS, _PATCH_RADIUS + 1)
    centres = places[:: len(places) // _PATCHES + 1].T[..., None, None]
    around = centres + np.mgrid[side, side][:, None]
    patches = np.ravel_multi_index(tuple(around), level.shape, mode="clip")
    strokes = _directions(marked.take(patches).astype(np.float32))
    grain = _directions(graph.channels.brightness(level.at(patches)))
    return float(np.vdot(np.sign(grain), strokes).real / (np.abs(strokes).sum() + 1e-9))


def _directions(patches: np.ndarray) -> np.ndarray:
    """Each patch's structure tensor, as a complex number with twice the angle of its gradients."""
    smooth = ndimage.gaussian_filter(patches, _PATCH_BLUR, axes=(1, 2))
    down, across = np.gradient(smooth, axis=(1, 2))
    return np.sum((across + 1j * down)[:, 2:-2, 2:-2] ** 2, axis=(1, 2))
