"""Logits on a grid over the whole picture, as evidence at any level."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.special import softmax

from segment.evidence.source import Evidence
from segment.graph.grid import Shape, interpolate
from segment.graph.pyramid import Level


@dataclass(frozen=True, eq=False)
class LogitField:
    """`logits`, (k, rows, columns), are stretched over a picture of this `shape`."""

    logits: np.ndarray
    shape: Shape

    def predict(self, level: Level, cells: np.ndarray) -> np.ndarray:
        places = np.unravel_index(cells, level.shape)
        at = [
            (p + 0.5) / step - 0.5
            for p, step in zip(places, self.steps(level.factors), strict=True)
        ]
        return np.stack(
            [ndimage.map_coordinates(m, at, order=1, mode="nearest") for m in self.logits]
        )

    def steps(self, factors: Shape) -> list[float]:
        """How many cells of so many pixels one logit spans, along each axis."""
        return (np.divide(self.shape, self.logits.shape[1:]) / factors).tolist()

    def over(self, shape: Shape, factors: Shape = (1, 1)) -> np.ndarray:
        """At every cell of a level: (k, *shape)."""
        whole = tuple(slice(0, length) for length in shape)
        return np.stack([interpolate(one, self.steps(factors), whole) for one in self.logits])

    def probabilities(self) -> np.ndarray:
        return softmax(self.over(self.shape), axis=0)


@dataclass(frozen=True)
class WithColors:
    """The logits, plus the colours' log-likelihoods."""

    field: LogitField
    colors: Evidence

    def predict(self, level: Level, cells: np.ndarray) -> np.ndarray:
        scores, colors = self.field.predict(level, cells), self.colors.predict(level, cells)
        # The last segments have no colours if they have no cell.
        scores[: len(colors)] += colors - colors.max(axis=0)
        return scores
