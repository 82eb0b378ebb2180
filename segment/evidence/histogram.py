"""Smoothed histograms, as each segment's model of appearance."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from segment.evidence.source import Examples
from segment.graph.pyramid import Level

_OUTLIERS = 0.002
_ENOUGH = 2_500  # Samples, to estimate the range and the spread.
_NARROWEST_BIN = 0.004  # One grey level of an 8-bit image.


class Histogram:
    """Bins that span some samples, and a blur over them.

    Args:
        samples: (features, m).
        bins: For each feature.
        blur: For each feature, in standard deviations of the samples.
        noise: For each feature, the least blur in its own units.
    """

    def __init__(
        self,
        samples: np.ndarray,
        bins: Sequence[int],
        blur: np.ndarray,
        noise: np.ndarray | float = 0.0,
    ) -> None:
        self._bins = tuple(bins[: len(samples)])
        # Hot pixels must not squeeze all else into one bin, yet rare values need bins of their own.
        ordered = np.sort(samples[:, :: samples.shape[1] // _ENOUGH + 1], axis=1)
        skip = int(_OUTLIERS * ordered.shape[1])
        low, high = ordered[:, skip], ordered[:, -1 - skip]
        margin = (high - low) / 2 + 0.1
        low = np.maximum(samples.min(axis=1), low - margin)
        high = np.minimum(samples.max(axis=1), high + margin)
        self._widths = np.maximum((high - low) / self._bins, _NARROWEST_BIN).astype(np.float32)
        self._origin = (low + high - self._widths * self._bins) / 2
        deviations = ordered.clip(low[:, None], high[:, None]).std(axis=1)
        spreads = np.maximum(deviations * blur[: len(samples)], noise) / self._widths
        self._kernels = [_gaussian(*pair) for pair in zip(self._bins, spreads, strict=True)]

    def index(self, features: np.ndarray) -> np.ndarray:
        """The bin of each column of (features, m)."""
        index = np.zeros(features.shape[1], np.intp)
        for row, count, origin, width in zip(
            features, self._bins, self._origin.astype(np.float32), self._widths, strict=True
        ):
            index *= count
            index += ((row - origin) / width).clip(0, count - 1).astype(np.intp)
        return index

    def densities(self, index: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """From each segment's weights on the samples, (k, m), to (k, bins) with mean 1 a row."""
        size = math.prod(self._bins)
        counts = np.stack([np.bincount(index, row, size) for row in weights]).astype(np.float32)
        for count, kernel in zip(self._bins, self._kernels, strict=True):
            counts = counts.reshape(len(weights), count, -1).transpose(0, 2, 1) @ kernel
        counts = counts.reshape(len(weights), size)
        return counts / (counts.mean(axis=1, keepdims=True) + np.float32(1e-20))


@dataclass(frozen=True)
class HistogramSource:
    """Each segment's likelihood, from a histogram of its examples.

    Attributes:
        bins_of: From a level and its cells to their bins.
        weight: A factor on the log-likelihoods.
        floor: The density of a bin that a segment's examples lack.
        table: Once fitted, the log-likelihoods, (k, bins).
    """

    histogram: Histogram
    bins_of: Callable[[Level, np.ndarray], np.ndarray]
    weight: float
    floor: float
    table: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))

    def fit(self, examples: Examples) -> "HistogramSource":
        return self.fit_bins(self.bins_of(examples.level, examples.cells), examples)

    def fit_bins(self, bins: np.ndarray, examples: Examples) -> "HistogramSource":
        """Where the examples' bins are known already."""
        densities = self.histogram.densities(bins, examples.weights) + self.floor * examples.unseen
        return replace(self, table=self.weight * np.log(densities, dtype=np.float32))

    def predict(self, level: Level, cells: np.ndarray) -> np.ndarray:
        return self.table.take(self.bins_of(level, cells), axis=1)


def _gaussian(count: int, spread: float) -> np.ndarray:
    distances = (np.arange(count)[:, None] - np.arange(count)) / max(spread, 0.01)
    # Cut off, because denormal numbers are slow.
    return np.where(np.abs(distances) < 5, np.exp(-0.5 * distances**2), 0).astype(np.float32)
