"""What a spectral solve takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segment.spectral.eigensolver import Eigenpairs


@dataclass(frozen=True)
class Settings:
    """The eigensolver's tolerance, its shift μ, and a call to make on each iteration."""

    tol: float
    mu: float | None = None
    tick: Callable[[], None] | None = None


@dataclass(frozen=True)
class Partition:
    """Each vertex's label, 1..k, and the first eigenvector before and after renormalizing.

    `memberships` is (k, n). Each column sums to 1, and is near a unit vector deep in a segment.
    """

    labels: np.ndarray
    indicator: np.ndarray
    renormalized: np.ndarray
    pairs: Eigenpairs
    memberships: np.ndarray
