"""A U-Net (Ronneberger et al. 2015) on the cells of a picture.

It uses only what numpy and torch have in common, so that training runs this same code.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from segment.parameters.networks import Layout

Array = Any
"""Of numpy or torch: (batch, rows, columns, channels)."""

_CLUSTERS, _POOLED = 32, 16


@dataclass(frozen=True)
class UNet:
    """Attributes:
    convolve: From a layer's name, its input, its width and its kernel's size to its output.
    softmax: Along the last axis.
    relu: Of each value.
    """

    layout: Layout
    convolve: Callable[[str, Array, int, int], Array]
    softmax: Callable[[Array], Array]
    relu: Callable[[Array], Array]

    def __call__(self, planes: Array) -> Array:
        """The outputs are a change to as many of the last planes."""
        count = self.layout.outputs
        change = self.convolve("out", self.relu(self._level(planes, 0)), 4 * count, 1)
        return 2 * planes[..., -count:] + 3 * _depth_to_space(change)

    def _level(self, finer: Array, depth: int) -> Array:
        width = self.layout.widths[depth]
        cells = self.convolve(f"down{depth}", _space_to_depth(finer), width, 1)
        cells = cells + self.convolve(f"encode{depth}", self.relu(cells), width, 3)
        if depth + 1 < len(self.layout.widths):
            coarser = self._level(cells, depth + 1)
            cells = cells + _depth_to_space(self.convolve(f"up{depth}", coarser, 4 * width, 1))
        if depth in self.layout.pooling_depths:
            cells = cells + self.convolve(f"share{depth}", self._pooled(cells, depth), width, 1)
        return cells + self.convolve(f"decode{depth}", self.relu(cells), width, 3)

    def _pooled(self, cells: Array, depth: int) -> Array:
        """Means over soft clusters: in linear time, a mark reaches like cells anywhere."""
        batch, rows, columns, _ = cells.shape
        keys = self.convolve(f"keys{depth}", cells, _CLUSTERS, 1)
        values = self.convolve(f"values{depth}", self.relu(cells), _POOLED, 1)
        members = self.softmax(keys.reshape(batch, -1, _CLUSTERS))
        sums = members.swapaxes(1, 2) @ values.reshape(batch, -1, _POOLED)
        means = sums / (members.sum(1)[..., None] + 1)
        return (members @ means).reshape(batch, rows, columns, _POOLED)


def _space_to_depth(cells: Array) -> Array:
    batch, rows, columns, width = cells.shape
    blocks = cells.reshape(batch, rows // 2, 2, columns // 2, 2 * width).swapaxes(2, 3)
    return blocks.reshape(batch, rows // 2, columns // 2, 4 * width)


def _depth_to_space(cells: Array) -> Array:
    batch, rows, columns, width = cells.shape
    blocks = cells.reshape(batch, rows, columns, 2, width // 2).swapaxes(2, 3)
    return blocks.reshape(batch, 2 * rows, 2 * columns, width // 4)
