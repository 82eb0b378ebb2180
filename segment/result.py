"""What a segmentation returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from segment.solution import Solution


@dataclass(frozen=True)
class Solve:
    """One eigenproblem that was solved on the way."""

    stage: str
    vertices: int
    iterations: int
    mu: float
    residual: float


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Labels, and the eigenvectors that they come from.

    Arrays have the spatial shape of the image, or one entry a vertex for a graph.

    Attributes:
        labels: The marks' values, or 1..k without marks; 0 outside the region of interest.
        solves: Every solve, in order.
        seconds: The time of each stage.
        background: The label that was taken as the background, if any.
        normalized_cut: Given for a segmentation without marks.
        notes: Whatever the user should know about this result, as sentences.
    """

    labels: np.ndarray
    solves: tuple[Solve, ...]
    seconds: Mapping[str, float]
    # Maps of floats are wasted on callers that want labels alone, so they wait until asked for.
    _solution: "Solution" = field(repr=False)
    background: int | None = None
    normalized_cut: float | None = None
    notes: tuple[str, ...] = ()

    @property
    def eigenvalues(self) -> np.ndarray:
        """λ of the last solve that covered the whole image, ascending."""
        return self._solution.converged.pairs.values

    @property
    def residuals(self) -> np.ndarray:
        """Each eigenpair's relative residual."""
        return self._solution.converged.pairs.residuals

    @cached_property
    def indicator(self) -> np.ndarray:
        """The first eigenvector, signed so that the lowest label's marks are high."""
        return self._solution.upsample(self._solution.converged.indicator)

    @cached_property
    def eigenvectors(self) -> np.ndarray:
        """A map for each of `eigenvalues`: (r, *shape). The first is `indicator`."""
        vectors = self._solution.converged.pairs.vectors
        maps = [self._solution.upsample(vector) for vector in vectors.T]
        return np.stack(maps) if maps else np.zeros((0, *self.labels.shape))

    @cached_property
    def renormalized(self) -> np.ndarray:
        """The first eigenvector after renormalizing, from -1 to 1."""
        return self._solution.upsample(self._solution.converged.renormalized)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """A map for each segment, in ascending order of label: (k, *shape), summing to 1."""
        return self._solution.probabilities()

    @property
    def iterations(self) -> int:
        """LOBPCG's iterations, over all solves."""
        return sum(solve.iterations for solve in self.solves)
