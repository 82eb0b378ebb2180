"""An image at full size and at a few coarser ones."""

import math
from dataclasses import dataclass, replace

import numpy as np

from segment.graph.grid import Index, Shape, downsample

_CELLS_2D = 11_000
_CELLS_3D = 30_000
_CLOSE_ENOUGH = 1.4
# A band is two coarser cells thick, and in a volume it holds far more of them.
_WIDEST_STEP_2D = 5.5
_WIDEST_STEP_3D = 3.0


@dataclass(frozen=True)
class Level:
    """One size of the image.

    Attributes:
        values: (*shape, channels).
        inside: Which cells can belong to a segment; None if all can.
        spacing: The size of a cell along each axis.
        steps: The cells of the next finer level in one of these, along each axis.
        factors: The same, in pixels.
    """

    values: np.ndarray
    inside: np.ndarray | None
    spacing: np.ndarray
    steps: Shape
    factors: Shape

    @property
    def shape(self) -> Shape:
        return self.values.shape[:-1]

    @property
    def mask(self) -> np.ndarray:
        return np.ones(self.shape, bool) if self.inside is None else self.inside

    @property
    def conductance(self) -> np.ndarray:
        """Of an edge along each axis, so that thick slices pull on each other less."""
        return (self.spacing.min() / self.spacing) ** 2

    def at(self, cells: np.ndarray) -> np.ndarray:
        """The values, (m, channels), at flat indices."""
        return self.values.reshape(-1, self.values.shape[-1]).take(cells, axis=0)

    def crop(self, window: Index) -> "Level":
        inside = None if self.inside is None or self.inside[window].all() else self.inside[window]
        return replace(
            self,
            values=np.ascontiguousarray(self.values[window]),
            inside=None if inside is None else np.ascontiguousarray(inside),
        )

    def holding(self, cells: np.ndarray, finer: "Level") -> np.ndarray:
        """The flat indices of the cells that hold these cells of a finer level."""
        places = zip(np.unravel_index(cells, finer.shape), self.factors, finer.factors, strict=True)
        return np.ravel_multi_index([p // (mine // its) for p, mine, its in places], self.shape)

    def held(self, cells: np.ndarray, finer: "Level") -> tuple[np.ndarray, np.ndarray]:
        """The flat indices of the next finer cells in these, and which of `cells` each is in."""
        places = np.unravel_index(cells, self.shape)
        corners = [place * step for place, step in zip(places, self.steps, strict=True)]
        return finer._blocks(corners, self.steps)

    def around(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These cells and all that touch them, and which of `cells` each is beside."""
        corners = [place - 1 for place in np.unravel_index(cells, self.shape)]
        return self._blocks(corners, (3,) * len(corners))

    def probes(self, cells: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The cells at these steps, (axes, j), from each, as far as the edge allows: (m, j)."""
        places = np.array(np.unravel_index(cells, self.shape))[..., None] + steps[:, None]
        return np.ravel_multi_index(tuple(places), self.shape, mode="clip")

    def _blocks(self, corners: list[np.ndarray], size: Shape) -> tuple[np.ndarray, np.ndarray]:
        """The cells inside, of a block at each corner, and which block each is in."""
        offsets = np.indices(size).reshape(len(size), -1)
        flat, valid = np.intp(0), np.True_
        for corner, offset, length in zip(corners, offsets, self.shape, strict=True):
            moved = corner[:, None] + offset
            flat, valid = flat * length + moved, valid & (moved >= 0) & (moved < length)
        if self.inside is not None:
            valid &= self.inside.take(flat, mode="clip")
        kept = np.flatnonzero(valid)
        return np.take(flat, kept), kept // offsets.shape[1]

    def sample(self, count: int) -> np.ndarray:
        """Flat indices of about `count` cells inside, spread evenly and never in step with rows."""
        size = math.prod(self.shape) if self.inside is None else np.count_nonzero(self.inside)
        picks = np.arange(min(count, size))
        if size > count:
            picks = ((picks + picks**2 * 0.6180339887 % 1) * (size / count)).astype(np.intp)
        return picks if self.inside is None else np.flatnonzero(self.inside)[picks]


def full_size(values: np.ndarray, inside: np.ndarray | None, spacing: np.ndarray) -> Level:
    ones = (1,) * len(spacing)
    return Level(values, inside, spacing, ones, ones)


def build_pyramid(finest: Level, detail: int) -> list[Level]:
    """Levels from full size down to one that is quick to solve, or `detail` times that size."""
    levels = [finest]
    shares = finest.inside
    while (steps := _next_steps(levels[-1], detail)) is not None:
        level = levels[-1]
        values, inside = level.values, None
        if shares is None:
            values = downsample(values, steps)
        else:
            values = downsample(values * shares[..., None], steps)
            shares = downsample(shares, steps)
            inside = shares > 0
            values /= np.where(inside, shares, 1)[..., None]
        factors = tuple(a * b for a, b in zip(steps, level.factors, strict=True))
        levels.append(Level(values, inside, level.spacing * steps, steps, factors))
    return levels


def _next_steps(level: Level, detail: int) -> Shape | None:
    shape = np.array(level.shape)
    flat = np.count_nonzero(shape > 1) < 3
    target, widest = (_CELLS_2D, _WIDEST_STEP_2D) if flat else (_CELLS_3D, _WIDEST_STEP_3D)
    cells = (shape.prod() if level.inside is None else np.count_nonzero(level.inside)) / detail
    if cells <= target * _CLOSE_ENOUGH**2:
        return None
    remaining = (cells / target) ** (1 / np.count_nonzero(shape > 1))
    stages = math.ceil(math.log(remaining) / math.log(widest + 0.5))
    step = min(max(2, round(remaining ** (1 / stages))), math.ceil(widest))
    # Cells grow toward cubes: thick slices wait until the other axes have caught up.
    size = step * level.spacing[shape > 1].min()
    return tuple(int(s) for s in np.clip((size / level.spacing + 0.25).astype(int), 1, shape))
