"""Which segment each cell looks like."""

from dataclasses import dataclass

import numpy as np

from segment.affinity.canvas import Canvas, Cue
from segment.affinity.channels import without_shading
from segment.affinity.histogram import Histogram

WEIGHTS = {"color": 0.38, "shadeless": 0.59, "texture": 0.52, "surface": 0.37}
NOISE_BLUR = 0.4
_EDGE_STRIDE = 13
UNSEEN = 4e-3
"""The density of an appearance that a segment's model has not met."""
UNSEEN_IN_BACKGROUND = 0.01
"""A factor on that. The background is sampled more fully, so the unseen is more likely object."""


@dataclass(frozen=True)
class HistogramCue:
    weight: float
    histogram: Histogram
    index: np.ndarray

    def densities(self, weights: np.ndarray) -> np.ndarray:
        return self.histogram.densities(self.index, weights).take(self.index, axis=1)


def color_cues(canvas: Canvas, colors: np.ndarray) -> list[Cue]:
    """Four small histograms, which few marks can fill where they could not fill one large one."""
    shadeless = without_shading(colors)
    views = {  # Features, their bins, and their blur in standard deviations.
        "color": (colors, (20, 24, 16), (0.2, 0.1, 0.1)),
        "shadeless": (shadeless, (20, 24, 16), (0.2, 0.1, 0.1)),
        "texture": (np.vstack([colors[:1], canvas.texture[:2]]), (16, 12, 8), (0.2, 0.2, 0.2)),
        "surface": (np.vstack([canvas.texture[2:], shadeless[1:]]), (10, 16, 12), (0.2, 0.2, 0.2)),
    }
    cues: list[Cue] = []
    for name, (features, bins, blur) in views.items():
        first, second = (ends[::_EDGE_STRIDE] for ends in (canvas.edges.first, canvas.edges.second))
        noise = NOISE_BLUR * typical_step(features[:, first] - features[:, second])
        histogram = Histogram(features, bins, blur, noise)
        cues.append(HistogramCue(WEIGHTS[name], histogram, histogram.index(features)))
    return cues


def typical_step(differences: np.ndarray) -> np.ndarray | float:
    """About the median size of each row, which between neighbours measures the noise."""
    if not differences.size:
        return 0.0
    return np.sort(np.abs(differences), axis=1)[:, differences.shape[1] // 2]


def likeness(cues: list[Cue], weights: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Log-likelihoods, (k, n), under models fitted to each segment's weights on the cells."""
    unseen = (UNSEEN * UNSEEN_IN_BACKGROUND**background).astype(np.float32)
    return np.sum([cue.weight * np.log(cue.densities(weights) + unseen) for cue in cues], axis=0)
