"""What a spectral solve takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segment.spectral.eigensolver import Eigenpairs


@dataclass(frozen=True)
class Settings:
    """The eigensolver's tolerance, its shift μ, and a call to make on each iteration.

    A solve that runs out of iterations is still accepted within `leeway` times the tolerance.
    """

    tol: float
    mu: float | None = None
    tick: Callable[[], None] | None = None
    leeway: float = 1


@dataclass(frozen=True)
class Partition:
    """Each vertex's label, 1..k, and the eigenpairs that it comes from.

    Attributes:
        memberships: (k, n). Each column sums to 1, and is near a unit vector deep in a segment.
        renormalize: Makes `renormalized`, which can take a further solve. It can be pickled.
    """

    labels: np.ndarray
    pairs: Eigenpairs
    memberships: np.ndarray
    renormalize: Callable[[], np.ndarray]

    @property
    def indicator(self) -> np.ndarray:
        """The first eigenvector."""
        return self.pairs.vectors[:, 0]

    @cached_property
    def renormalized(self) -> np.ndarray:
        """The first eigenvector after renormalizing, from −1 to 1."""
        return self.renormalize()
