"""Which segment each cell looks like."""

from dataclasses import dataclass

import numpy as np

from segment.affinity.canvas import Canvas, Cue
from segment.affinity.channels import without_shading
from segment.affinity.histogram import Histogram

COLOR_WEIGHT, SHADELESS_WEIGHT, TEXTURE_WEIGHT = 0.45, 0.48, 0.52
COLOR_BINS, COLOR_BLUR = (20, 24, 16), (0.5, 0.085, 0.085)
TEXTURE_BINS, TEXTURE_BLUR = (16, 12, 8), (0.165, 0.165, 0.165)
NOISE_BLUR = 0.5
UNSEEN = 1.7e-3
"""The density of an appearance that a segment's model has not met."""
UNSEEN_IN_BACKGROUND = 0.1
"""A factor on that. The background is sampled more fully, so the unseen is more likely object."""


@dataclass(frozen=True)
class HistogramCue:
    weight: float
    histogram: Histogram
    index: np.ndarray

    def densities(self, weights: np.ndarray) -> np.ndarray:
        return self.histogram.densities(self.index, weights).take(self.index, axis=1)


def color_cues(canvas: Canvas, colors: np.ndarray) -> list[Cue]:
    """Histograms of colour, of colour without shading, and of brightness with texture."""
    views = [
        (COLOR_WEIGHT, colors, COLOR_BINS, COLOR_BLUR),
        (SHADELESS_WEIGHT, without_shading(colors), COLOR_BINS, COLOR_BLUR),
        (TEXTURE_WEIGHT, np.vstack([colors[:1], canvas.texture]), TEXTURE_BINS, TEXTURE_BLUR),
    ]
    cues: list[Cue] = []
    for weight, features, bins, blur in views:
        noise = NOISE_BLUR * typical_step(canvas.edges.differences(features))
        histogram = Histogram(features, bins, blur, noise)
        cues.append(HistogramCue(weight, histogram, histogram.index(features)))
    return cues


def typical_step(differences: np.ndarray) -> np.ndarray | float:
    """About the median size of each row, which between neighbours measures the noise."""
    if not differences.size:
        return 0.0
    few = np.abs(differences[:, :: differences.shape[1] // 1000 + 1])
    return np.sort(few, axis=1)[:, few.shape[1] // 2]


def likeness(cues: list[Cue], weights: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Log-likelihoods, (k, n), under models fitted to each segment's weights on the cells."""
    unseen = (UNSEEN * UNSEEN_IN_BACKGROUND**background).astype(np.float32)
    return np.sum([cue.weight * np.log(cue.densities(weights) + unseen) for cue in cues], axis=0)
