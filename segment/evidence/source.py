"""The seam between whatever can tell what a pixel looks like, and the solver."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from segment.graph.pyramid import Level


@dataclass(frozen=True)
class Examples:
    """Cells that stand for each segment.

    Attributes:
        cells: Flat indices into `level`, (m,).
        weights: (k, m), how much each cell counts for each segment.
        unseen: (k, 1), a factor on the likelihood of whatever a segment's examples lack.
    """

    level: Level
    cells: np.ndarray
    weights: np.ndarray
    unseen: np.ndarray | float = 1.0


class Evidence(Protocol):
    """A source that is fitted."""

    def predict(self, level: Level, cells: np.ndarray) -> np.ndarray:
        """Log-probabilities, (k, m), each column up to a constant, so that sources add up."""


class Source(Evidence, Protocol):
    def fit(self, examples: Examples) -> Evidence:
        """Leaves the source as it was, so that it serves the next prompts too."""
