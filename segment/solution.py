"""What a method's solver gives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segment.spectral.partition import Partition


@dataclass(frozen=True, eq=False)
class Solution:
    """Results are pickled, so the functions here are partials of public ones, never lambdas.

    Attributes:
        labels: 1..k at full size, and 0 for pixels in no segment.
        partition: From the last solve that covered the whole image.
        upsample: Takes a value for each of that solve's vertices to the shape of `labels`.
        background: The label that was taken as the background, if any.
        normalized_cut: Given without prompts.
        soft: Makes the probabilities, (k, *shape), where the partition's would not do.
        converge: Where the labels come from estimates, solves on to the tolerance.
    """

    labels: np.ndarray
    partition: Partition
    upsample: Callable[[np.ndarray], np.ndarray]
    background: int | None = None
    normalized_cut: float | None = None
    soft: Callable[[], np.ndarray] | None = None
    notes: tuple[str, ...] = ()
    converge: Callable[[], Partition] | None = None

    @cached_property
    def converged(self) -> Partition:
        """The partition whose eigenpairs are reported."""
        return self.converge() if self.converge else self.partition

    def probabilities(self) -> np.ndarray:
        """(k, *shape). They sum to 1 in a segment, and a pixel's own label has the largest."""
        if self.soft is None:
            maps = np.stack([self.upsample(row) for row in self.partition.memberships])
        else:
            maps = self.soft()
        maps = maps.astype(np.float32, copy=False).clip(1e-6, 1)
        own = np.maximum(self.labels, 1)[None].astype(np.intp) - 1
        # Finer solves, marks and clean-up can overrule the solve that these come from.
        largest = maps.max(axis=0, keepdims=True)
        np.put_along_axis(maps, own, largest * np.float32(1.001), axis=0)
        maps *= (self.labels > 0) / maps.sum(axis=0)
        return maps


def scatter(where: np.ndarray, shape: tuple[int, ...], values: np.ndarray) -> np.ndarray:
    """An array with these values at the flat indices `where`, and 0 elsewhere."""
    array = np.zeros(shape, values.dtype)
    array.ravel()[where] = values
    return array
