"""What the coarse solve needs of an image, apart from its marks."""

import math
from functools import cached_property

import numpy as np
from scipy import ndimage

from segment.graph.channels import Channels, contrast_space
from segment.graph.grid import (
    axis_offsets,
    downsample,
    lattice,
    neighbours,
    number_components,
    smooth,
)
from segment.graph.outlines import outline_probabilities, picture_planes
from segment.graph.pyramid import Level
from segment.network.inference import predict
from segment.parameters.color import COLOR
from segment.parameters.networks import OUTLINES

WEAKEST_EDGE = 4e-4
_MOST_NETWORK_CELLS = 40_000
_MISSED_OUTLINE = 0.005  # So that a step which the network overlooks still counts.
_SMOOTH = 0.15  # Of the mean roughness: below this, all surfaces count as equally smooth.
_WIDE_BLUR, _SURROUNDINGS_BLUR = 8, 32
_LONE_LINE = 8  # Times the roughness beside it, past which a line is an outline.


class CoarseGraph:
    """The coarsest level of a pyramid, as a graph. Its vertices are the cells inside."""

    def __init__(self, levels: list[Level], detail: int) -> None:
        self.levels = levels
        self.level = levels[-1]
        self.channels = Channels(levels[0], self.level)
        self.cells = np.flatnonzero(self.level.mask)
        self.edges, self.axes = lattice(self.level.mask, axis_offsets(len(self.level.shape)))
        self.conductance = self.level.conductance.astype(np.float32)[self.axes]
        self.colors = self.channels.colors(self.level.at(self.cells))
        self.texture = self._texture()
        self.stage = "coarse" if len(levels) > 1 else "full"
        # With more detail, the objects are smaller and span as many cells as before.
        dimensions = max(sum(length > 1 for length in self.level.shape), 1)
        self.cells_across = (len(self.cells) / detail) ** (1 / dimensions)

    @cached_property
    def places(self) -> np.ndarray:
        """Each cell's centre, from −1 to 1 along each axis that frames the picture: (axes, n)."""
        return self._frame[0]

    @cached_property
    def border(self) -> np.ndarray:
        """Whether each cell is at an end of such an axis."""
        places, lengths = self._frame
        return (np.abs(places) > 1 - 1.5 / lengths).any(axis=0)

    @cached_property
    def _frame(self) -> tuple[np.ndarray, np.ndarray]:
        indices = np.array(np.unravel_index(self.cells, self.level.shape), np.float32)
        indices -= indices.min(axis=1, keepdims=True)
        lengths = indices.max(axis=1, keepdims=True) + 1
        # The first and last slices of a thin stack cut through things rather than frame them.
        extents = self.level.spacing * lengths[:, 0]
        framing = (extents >= np.sort(extents)[-2] / 2) & (lengths[:, 0] >= min(lengths.max(), 3))
        framing[lengths.argmax()] |= not framing.any()
        return ((2 * indices + 1) / lengths - 1)[framing], lengths[framing]

    @cached_property
    def texture_contrast(self) -> np.ndarray:
        """The squared change of roughness across each edge, with mean 1."""
        return self._contrast(self.texture[:1])

    @cached_property
    def surroundings(self) -> np.ndarray:
        """The mean brightness round each cell."""
        total = self.blur(self.colors[0], _SURROUNDINGS_BLUR)
        if self.level.inside is None:
            return total
        return total / self.blur(np.ones_like(total), _SURROUNDINGS_BLUR)

    @property
    def suits_networks(self) -> bool:
        """Whether the grid is like those that they were trained on: no volume, and not too fine."""
        return len(self.level.shape) == 2 and math.prod(self.level.shape) <= _MOST_NETWORK_CELLS

    @cached_property
    def planes(self) -> np.ndarray:
        """What the networks see of the picture."""
        return picture_planes(self.colors, self.texture, self.edges, self.axes, self.color_contrast)

    @cached_property
    def outlines(self) -> np.ndarray:
        """For each edge, the probability that the outline of something crosses it."""
        outputs = predict(OUTLINES, np.moveaxis(self.as_grid(self.planes), 0, -1))
        cells = self.from_grid(np.moveaxis(outputs, -1, 0))
        return outline_probabilities(cells, self.edges, self.axes)

    @cached_property
    def color_contrast(self) -> np.ndarray:
        """The squared change of colour across each edge, with mean 1."""
        return self._contrast(contrast_space(self.colors))

    def contrast(self, colors: np.ndarray) -> np.ndarray:
        """The same of these colours, and of roughness too."""
        roughness = np.float32(COLOR.texture_contrast) * self.texture[:1]
        return self._contrast(np.vstack([contrast_space(colors), roughness]))

    def outline_contrast(self, colors: np.ndarray) -> np.ndarray:
        """The same, but high on outlines and low within a texture, where the grid suits."""
        contrast = self.contrast(colors)
        if not self.suits_networks:
            return contrast
        return relative((self.outlines + _MISSED_OUTLINE) * np.sqrt(contrast))

    def extents(self, cells: np.ndarray) -> np.ndarray:
        """Of each connected piece of a mask on the grid, as a share of the picture's width."""
        pieces = ndimage.find_objects(number_components(cells))
        return np.array([math.hypot(*cells[box].shape) for box in pieces]) / self.cells_across

    def as_grid(self, values: np.ndarray) -> np.ndarray:
        """Put the vertices' values, (..., n), in place, with 0 outside."""
        if self.level.inside is None:
            return values.reshape(*values.shape[:-1], *self.level.shape)
        grids = np.zeros((*values.shape[:-1], *self.level.shape), values.dtype)
        grids[..., self.level.inside] = values
        return grids

    def from_grid(self, grids: np.ndarray) -> np.ndarray:
        flat = grids.reshape(*grids.shape[: -len(self.level.shape)], -1)
        return flat if self.level.inside is None else flat.take(self.cells, axis=-1)

    def blur(self, values: np.ndarray, passes: int = 1) -> np.ndarray:
        return smooth(self.as_grid(values), passes).take(self.cells)

    def _contrast(self, values: np.ndarray) -> np.ndarray:
        return relative((self.edges.differences(values) ** 2).sum(axis=0))

    def _texture(self) -> np.ndarray:
        """Each cell's log roughness, its direction, and the log roughness round about: (3, n)."""
        finer = self.levels[max(len(self.levels) - 2, 0)]
        brightness = self.channels.brightness(finer.values)
        slopes = []
        for axis, (here, there) in enumerate(neighbours(brightness.ndim)):
            slope = np.zeros_like(brightness)
            np.subtract(brightness[there], brightness[here], out=slope[here])
            if finer.inside is not None:
                slope[here] *= finer.inside[here] & finer.inside[there]
            # Between thick slices, a difference is a change of shape rather than roughness.
            weight = np.float32(finer.conductance[axis])
            slopes.append(downsample(np.abs(slope, out=slope), self.level.steps) * weight)
        # An outline between smooth surfaces is rough too, but only along a line.
        total = np.sum(slopes, axis=0)
        kept = np.minimum(
            1, _LONE_LINE * ndimage.grey_opening(total, 3) / (total + np.float32(1e-9))
        )
        slopes = [smooth(slope * kept).take(self.cells) for slope in slopes]
        roughness = np.sum(slopes, axis=0)
        direction = slopes[-1] - slopes[-2]
        roughness += _SMOOTH * roughness.mean() + 1e-3
        fine = np.log(roughness / roughness.mean())
        return np.stack([fine, direction / roughness, self.blur(fine, _WIDE_BLUR)])


def relative(contrast: np.ndarray) -> np.ndarray:
    return contrast / (contrast.sum() / max(len(contrast), 1) + np.float32(1e-7))


def edge_weights(barriers: np.ndarray, conductance: np.ndarray) -> np.ndarray:
    return (np.exp(-np.minimum(barriers, 30)) + np.float32(WEAKEST_EDGE)) * conductance
