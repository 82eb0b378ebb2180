"""What a segmentation returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np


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
        eigenvalues: λ of the last solve that covered the whole image, ascending.
        residuals: Each eigenpair's relative residual.
        solves: Every solve, in order.
        seconds: The time of each stage.
        normalized_cut: Given for a segmentation without marks.
        notes: Whatever the user should know about this result, as sentences.
    """

    labels: np.ndarray
    eigenvalues: np.ndarray
    residuals: np.ndarray
    solves: tuple[Solve, ...]
    seconds: Mapping[str, float]
    # Two floats a pixel are wasted on callers that want labels alone, so they wait until asked for.
    _indicator: Callable[[], np.ndarray] = field(repr=False)
    _renormalized: Callable[[], np.ndarray] = field(repr=False)
    normalized_cut: float | None = None
    notes: tuple[str, ...] = ()

    @cached_property
    def indicator(self) -> np.ndarray:
        """The first eigenvector, signed so that the lowest label's marks are high."""
        return self._indicator()

    @cached_property
    def renormalized(self) -> np.ndarray:
        """The first eigenvector after renormalizing, from -1 to 1."""
        return self._renormalized()

    @property
    def iterations(self) -> int:
        """LOBPCG's iterations, over all solves."""
        return sum(solve.iterations for solve in self.solves)
