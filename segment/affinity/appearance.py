"""Which segment each cell looks like."""

from dataclasses import dataclass

import numpy as np

from segment.affinity.canvas import Canvas, Cue
from segment.affinity.channels import without_shading
from segment.affinity.histogram import Histogram
from segment.affinity.recipe import Recipe

_NOISE_BLUR = 0.4
_EDGE_STRIDE = 13
_SLIGHT = 0.04
_TEXTURE_BLUR = np.full(3, 0.2)
_UNSEEN = 4e-3  # The density of an appearance that a segment's model has not met.


@dataclass(frozen=True)
class HistogramCue:
    weight: float
    histogram: Histogram
    index: np.ndarray

    def scores(self, weights: np.ndarray, unseen: np.ndarray) -> np.ndarray:
        densities = self.histogram.densities(self.index, weights)
        return (self.weight * np.log(densities + _UNSEEN * unseen)).take(self.index, axis=1)


def color_cues(canvas: Canvas, colors: np.ndarray, recipe: Recipe) -> list[Cue]:
    """Four small histograms, which few marks can fill where they could not fill one large one."""
    shadeless, texture = without_shading(colors), canvas.texture
    surface = np.vstack([texture[2:], shadeless[1:]])
    if len(colors) == 1:  # In grey, what shading leaves alone is the relief from the surroundings.
        shadeless = np.vstack([colors, np.arcsinh((colors - canvas.surroundings) / _SLIGHT) / 10])
    color_blur = np.array([2, 1, 1]) * recipe.color_blur
    views = [
        (recipe.color, colors, (20, 24, 16), color_blur),
        (recipe.shadeless, shadeless, (20, 24, 16), color_blur),
        (recipe.texture, np.vstack([colors[:1], texture[:2]]), (16, 12, 8), _TEXTURE_BLUR),
        (recipe.surface, surface, (10, 16, 12), _TEXTURE_BLUR),
    ]
    first, second = canvas.edges.first[::_EDGE_STRIDE], canvas.edges.second[::_EDGE_STRIDE]
    cues: list[Cue] = []
    for weight, features, bins, blur in views:
        if weight:
            noise = _NOISE_BLUR * typical_step(features[:, first] - features[:, second])
            histogram = Histogram(features, bins, blur, noise)
            cues.append(HistogramCue(weight, histogram, histogram.index(features)))
    return cues


def typical_step(differences: np.ndarray) -> np.ndarray | float:
    """About the median size of each row, which between neighbours measures the noise."""
    if not differences.size:
        return 0.0
    return np.sort(np.abs(differences), axis=1)[:, differences.shape[1] // 2]
