"""Carries marks to coarser levels without losing small ones."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import ndimage

from segment.graph.coarse_graph import CoarseGraph
from segment.graph.grid import downsample_maximum
from segment.graph.pyramid import Level
from segment.prompts import Prompts

DISPUTED = 255
"""In a coarse level's marks: the cell holds marks of several labels."""

_SAMPLES_PER_LABEL = 5_000
_MANY_MARKS, _MOST_DETAIL = 100, 32
_PROBES = 16
_UNLIKE = 4.0
_VISIBLE = 0.08


@dataclass(frozen=True)
class MarkedPixels:
    """A bounded sample of each label's pixels: flat indices, and labels 1..k."""

    pixels: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, marks: np.ndarray) -> "MarkedPixels":
        pixels = np.flatnonzero(marks != 0)
        labels = marks.ravel()[pixels]
        counts = np.bincount(labels)
        if counts.max(initial=0) <= _SAMPLES_PER_LABEL:
            return cls(pixels, labels)
        order = np.argsort(labels, kind="stable")
        runs = np.split(order, np.cumsum(counts)[:-1])
        kept = np.concatenate([run[:: len(run) // _SAMPLES_PER_LABEL + 1] for run in runs])
        return cls(pixels[kept], labels[kept])


@dataclass(frozen=True)
class Marking:
    """Prompts, their marks on each level, a sample of those, and the background if there is one."""

    prompts: Prompts
    pooled: list[np.ndarray]
    sample: MarkedPixels
    background: int | None

    @property
    def ground(self) -> int | None:
        """The stated background, even where it was solved as one more region."""
        return self.prompts.background or self.background


@dataclass(frozen=True)
class Seeds:
    """The marks on a graph, (n,), and its colours with small marked things kept visible."""

    marks: np.ndarray
    colors: np.ndarray


def marks_by_level(marks: np.ndarray, levels: list[Level]) -> list[np.ndarray]:
    """Downsample 8-bit marks down a pyramid."""
    pooled, highest = [marks], marks
    negated = -marks  # Wraps round, so that the lowest label is the largest and 0 stays 0.
    for level in levels[1:]:
        highest, negated = (
            downsample_maximum(highest, level.steps),
            downsample_maximum(negated, level.steps),
        )
        pooled.append(np.where(highest == -negated, highest, np.uint8(DISPUTED)))
    return pooled


def detail_needed(graph: CoarseGraph, marked: MarkedPixels) -> int:
    """How many times more cells to solve on, where many separate marks point to many objects."""
    counts = np.bincount(marked.labels, minlength=1)
    counted = marked.pixels[marked.labels != counts.argmax()]  # Not the background's strokes.
    cells = np.zeros(graph.level.shape, bool)
    cells.flat[graph.level.holding(counted, graph.levels[0])] = True
    separate = max(ndimage.label(cells, np.ones((3,) * cells.ndim))[1], len(counts) - 2)
    return min(1 << (separate // _MANY_MARKS).bit_length(), _MOST_DETAIL)


def place_seeds(graph: CoarseGraph, coarse_marks: np.ndarray, sample: MarkedPixels) -> Seeds:
    """Give every label cells of its own.

    Labels that share a cell each move to the nearby cell that looks most like their pixels. A cell
    whose marked pixels stand out from the rest of it takes their colour.
    """
    if len(graph.levels) == 1 or not len(sample.pixels):
        return Seeds(coarse_marks.ravel()[graph.cells], graph.colors)
    finest, marks = graph.levels[0], coarse_marks.ravel().copy()
    keys = graph.level.holding(sample.pixels, finest) * 256 + sample.labels
    keys, groups = np.unique(keys, return_inverse=True)
    cells, labels = np.divmod(keys, 256)
    sizes = np.bincount(groups)

    def means(rows: np.ndarray) -> np.ndarray:
        return np.stack([np.bincount(groups, row) / sizes for row in rows])

    colors = means(graph.channels.colors(finest.at(sample.pixels)))
    moving = marks[cells] == DISPUTED
    marks[marks == DISPUTED] = 0
    if moving.any():
        places = means(np.stack(np.unravel_index(sample.pixels, finest.shape)))
        for one in np.flatnonzero(moving):
            cells[one] = _best_free_cell(graph, marks, places[:, one], colors[:, one])
            marks[cells[one]] = labels[one]

    recolored = graph.colors.copy()
    unlike = _stand_out(graph, cells, colors)
    recolored[:, np.searchsorted(graph.cells, cells[unlike])] = colors[:, unlike]
    return Seeds(marks[graph.cells], recolored)


def _best_free_cell(
    graph: CoarseGraph, marks: np.ndarray, place: np.ndarray, color: np.ndarray
) -> int:
    level = graph.level
    position = (place + 0.5) / level.factors
    around = position.astype(int) + np.array(list(product((-1, 0, 1), repeat=len(place))))
    around = around.clip(0, np.array(level.shape) - 1)
    cells = np.ravel_multi_index(tuple(around.T), level.shape)
    costs = np.linalg.norm(graph.channels.colors(level.at(cells)).T - color, axis=1)
    costs += _VISIBLE * np.linalg.norm(around + 0.5 - position, axis=1)
    costs += 1e6 * (marks[cells] > 0)
    if level.inside is not None:
        costs[~level.inside.ravel()[cells]] = np.inf
    return int(cells[costs.argmin()])


def _stand_out(graph: CoarseGraph, cells: np.ndarray, colors: np.ndarray) -> np.ndarray:
    """Whether each colour is further from its cell's than the spread in that cell explains."""
    finest, level = graph.levels[0], graph.level
    random = np.random.default_rng(0)
    corners = np.unravel_index(cells, level.shape)
    probes = [
        corner[:, None] * factor + random.permutation(_PROBES) * factor // _PROBES
        for corner, factor in zip(corners, level.factors, strict=True)
    ]
    pixels = np.ravel_multi_index(probes, finest.shape, mode="clip")
    seen = graph.channels.colors(finest.at(pixels.ravel())).reshape(-1, *pixels.shape)
    usual = np.sort(seen, axis=-1)[..., _PROBES // 2]
    spread = np.sort(np.linalg.norm(seen - usual[..., None], axis=0), axis=-1)[:, _PROBES // 2]
    mean = graph.channels.colors(level.at(cells))
    return np.linalg.norm(colors - mean, axis=0) > _UNLIKE * spread + _VISIBLE
