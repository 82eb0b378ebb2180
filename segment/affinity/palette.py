"""Each segment's colours at one level, learned from the partition of the level above."""

import numpy as np

from segment.affinity.appearance import typical_step
from segment.affinity.channels import Channels, without_shading
from segment.affinity.grid import boundaries
from segment.affinity.histogram import Histogram
from segment.affinity.pyramid import Level

_SAMPLES = 12_000
_BINS, _BLUR = (24, 20, 14), np.array([0.15, 0.12, 0.12])
_NOISE_BLUR = 0.5
_UNSEEN = 0.05
_MARK_WEIGHT = 0.3
_EDGE_WEIGHT = 0.1
_FOREIGN_ODDS = 26.0


class Palette:
    """Args:
    channels: The image's.
    samples: Colours, (features, m).
    weights: Each segment's weights on them, (k, m).
    noise: The least blur for each feature.
    strength: A factor on the scores.
    """

    def __init__(
        self,
        channels: Channels,
        samples: np.ndarray,
        weights: np.ndarray,
        noise: np.ndarray | float,
        strength: float,
    ) -> None:
        self.channels = channels
        self.count = len(weights)
        self._histogram = Histogram(samples, _BINS, _BLUR, noise)
        densities = self._histogram.densities(self._histogram.index(samples), weights)
        self._scores = np.float32(strength) * np.log(densities + np.float32(_UNSEEN))
        self._far_likelier = np.zeros(densities.shape, np.uint16)
        for bit, scores in enumerate(self._scores):
            self._far_likelier += (scores - self._scores > np.log(_FOREIGN_ODDS)) * np.uint16(
                1 << bit
            )

    def scores(self, colors: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The log-likelihoods of (j, m) labels."""
        return self._scores.take(self._rows(labels) + self._bins(colors))

    def far_likelier(self, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The labels, as bit masks, in which raw values are far more usual than in those given."""
        return self._far_likelier.take(
            self._rows(labels) + self._bins(self.channels.colors(values))
        )

    def _rows(self, labels: np.ndarray) -> np.ndarray:
        return (labels - 1) * np.intp(self._scores.shape[1])

    def _bins(self, colors: np.ndarray) -> np.ndarray:
        return self._histogram.index(without_shading(colors))


def fit_palette(
    channels: Channels,
    labels: np.ndarray,
    coarser: Level,
    finer: Level,
    marked: tuple[np.ndarray, np.ndarray],
    strength: float,
) -> Palette:
    """Sample the finer level evenly, and at the `marked` cells, which come with their labels."""
    cells = finer.sample(_SAMPLES)
    parents = coarser.holding(cells, finer)
    count = int(max(labels.max(), marked[1].max(initial=0)))
    names = np.arange(1, count + 1, dtype=np.uint8)[:, None]
    # Cells on a boundary hold pixels of both sides.
    spread = (labels.take(parents) == names) * np.where(
        boundaries(labels).take(parents), _EDGE_WEIGHT, 1
    )
    painted = marked[1] == names
    weights = np.hstack(
        [
            spread / (spread.sum(axis=1, keepdims=True) + 10),
            _MARK_WEIGHT * painted / np.maximum(painted.sum(axis=1, keepdims=True), 1),
        ]
    )

    def features(flat: np.ndarray) -> np.ndarray:
        return without_shading(channels.colors(finer.at(flat)))

    few = cells[:: len(cells) // 1000 + 1]
    noise = _NOISE_BLUR * typical_step(features(few) - features(few - 1))
    return Palette(channels, features(np.concatenate([cells, marked[0]])), weights, noise, strength)
