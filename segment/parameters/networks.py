"""The two networks' layouts, and the weights that `benchmarks.training` found for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

import numpy as np

Weights = Mapping[str, np.ndarray]
"""For each layer, (inputs + 1, width): a kernel by row, column and channel, and then the bias."""


@dataclass(frozen=True)
class Layout:
    """Attributes:
    planes, outputs: The channels that go in and come out.
    widths: The channels at each depth. Each depth halves the grid.
    pooling_depths: Where like cells share what they know, however far apart.
    """

    name: str
    planes: int
    outputs: int
    widths: tuple[int, ...]
    pooling_depths: tuple[int, ...] = ()

    @property
    def multiple(self) -> int:
        """Of the rows and of the columns."""
        return 2 ** len(self.widths)

    @property
    def file(self) -> Traversable:
        return files("segment.parameters") / f"{self.name}.npz"


OUTLINES = Layout("outlines", 9, 2, (32, 32, 48))
REVISER = Layout("reviser", 30, 1, (32, 48, 64, 64), (0, 1))


def read_weights(path: Traversable) -> Weights:
    with path.open("rb") as file, np.load(file) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}


@cache
def trained(layout: Layout) -> Weights:
    return read_weights(layout.file)
