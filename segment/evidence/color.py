"""Colour and texture as evidence, by histograms (as in Boykov and Jolly 2001)."""

import numpy as np

from segment.evidence.histogram import Histogram, HistogramSource
from segment.evidence.source import Examples, Source
from segment.graph.channels import Channels, without_shading
from segment.graph.coarse_graph import CoarseGraph
from segment.graph.grid import boundaries
from segment.graph.pyramid import Level
from segment.parameters.color import (
    FINE_COLORS,
    MARKED_COLORS,
    CoarseParameters,
    FineColorParameters,
)

_EDGE_STRIDE = 13
_SAMPLES = 12_000


def coarse_sources(
    graph: CoarseGraph, colors: np.ndarray, parameters: CoarseParameters
) -> list[Source]:
    """Four small histograms, which few marks can fill where they could not fill one large one."""
    shadeless, texture = without_shading(colors), graph.texture
    surface = np.vstack([texture[2:], shadeless[1:]])
    if len(colors) == 1:  # In grey, what shading leaves alone is the relief from the surroundings.
        relief = np.arcsinh((colors - graph.surroundings) / parameters.slight_relief) / 10
        shadeless = np.vstack([colors, relief])
    color_blur = np.array([2, 1, 1]) * parameters.color_blur
    texture_blur = np.full(3, parameters.texture_blur)
    views = [
        (colors, (20, 24, 16), color_blur),
        (shadeless, (20, 24, 16), color_blur),
        (np.vstack([colors[:1], texture[:2]]), (16, 12, 8), texture_blur),
        (surface, (10, 16, 12), texture_blur),
    ]
    first, second = graph.edges.first[::_EDGE_STRIDE], graph.edges.second[::_EDGE_STRIDE]

    def source(features: np.ndarray, bins: tuple, blur: np.ndarray) -> Source:
        noise = parameters.noise_blur * _typical_step(features[:, first] - features[:, second])
        histogram = Histogram(features, bins, blur, noise)
        binned = graph.as_grid(histogram.index(features))
        return HistogramSource(
            histogram, lambda _, cells: binned.take(cells), 1.0, parameters.floor
        )

    return [source(*view) for view in views]


def fit_colors(
    channels: Channels,
    labels: np.ndarray,
    coarser: Level,
    finer: Level,
    marked: tuple[np.ndarray, np.ndarray],
    strength: float,
) -> HistogramSource:
    """Each segment's colours at the finer level, from the coarser one's labels and the marks.

    `marked` holds cells of the finer level, and their labels.
    """
    cells, fine = finer.sample(_SAMPLES), FINE_COLORS
    parents = coarser.holding(cells, finer)
    names = np.arange(1, max(labels.max(), marked[1].max(initial=0)) + 1)[:, None]
    # Cells on a boundary hold pixels of both sides.
    trust = np.where(boundaries(labels).take(parents), fine.boundary_weight, 1)
    spread, painted = (labels.take(parents) == names) * trust, marked[1] == names
    weights = np.hstack(
        [
            spread / (spread.sum(axis=1, keepdims=True) + 10),
            fine.mark_weight * painted / np.maximum(painted.sum(axis=1, keepdims=True), 1),
        ]
    )

    examples = Examples(finer, np.concatenate([cells, marked[0]]), weights)
    return _fit_pixels(channels, examples, cells, fine, strength)


def fit_marked_colors(
    channels: Channels, image: Level, sample: np.ndarray, pixels: np.ndarray, labels: np.ndarray
) -> HistogramSource:
    """The colours of the marked pixels alone, in bins that span a sample of the image too."""
    painted = np.append(np.zeros_like(sample), labels) == np.arange(1, labels.max() + 1)[:, None]
    examples = Examples(image, np.concatenate([sample, pixels]), painted.astype(np.float32))
    return _fit_pixels(channels, examples, sample, MARKED_COLORS, 1.0)


def _fit_pixels(
    channels: Channels,
    examples: Examples,
    sample: np.ndarray,
    fine: FineColorParameters,
    strength: float,
) -> HistogramSource:
    def features(level: Level, flat: np.ndarray) -> np.ndarray:
        colors = channels.colors(level.at(flat))
        return without_shading(colors) if fine.shadeless else colors

    level, few = examples.level, sample[:: len(sample) // 1000 + 1]
    noise = fine.noise_blur * _typical_step(features(level, few) - features(level, few - 1))
    found = features(level, examples.cells)
    bins = fine.bins if len(found) > 1 else (fine.grey_bins,)
    histogram = Histogram(found, bins, np.array(fine.blur), noise)
    source = HistogramSource(
        histogram, lambda *at: histogram.index(features(*at)), strength, fine.floor
    )
    return source.fit_bins(histogram.index(found), examples)


def _typical_step(differences: np.ndarray) -> np.ndarray | float:
    """About the median size of each row, which between neighbours measures the noise."""
    if not differences.size:
        return 0.0
    return np.sort(np.abs(differences), axis=1)[:, differences.shape[1] // 2]
