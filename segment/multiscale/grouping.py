"""Many segments as a few groups, so that cost does not grow as pixels × segments.

Segments that lie far apart share a group, by greedy graph colouring.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from segment.graph.coarse_graph import CoarseGraph
from segment.graph.geodesics import Geodesics
from segment.graph.grid import labels_by_component
from segment.multiscale.seeds import MarkedPixels
from segment.multiscale.tracing import with_background_spread
from segment.prompts import Prompts
from segment.solution import Solution
from segment.solve_log import SolveLog
from segment.spectral.embedding import in_order_of_appearance

MOST_GROUPS = 10
_MOST_ALONE = 3
_WIDESPREAD = 0.3
_POINTS_PER_LABEL = 12


class Grouping:
    """Args:
    points: (m, axes), pixels that are known to have a label.
    labels: (m,), theirs, 1..k.
    spacing: The size of a pixel.
    touching: (k, k), the labels that must not share a group.
    """

    def __init__(
        self,
        points: np.ndarray,
        labels: np.ndarray,
        spacing: np.ndarray,
        touching: np.ndarray | None = None,
    ) -> None:
        self._points, self._labels, self._spacing = points, labels, spacing
        if touching is None:
            touching = np.zeros((int(labels.max()),) * 2, bool)
        self.groups = np.concatenate([[0], self._assign(touching)]).astype(np.uint8)
        """The group of each label, with 0 for 0."""

    @classmethod
    def of(
        cls, prompts: Prompts, spacing: np.ndarray, touching: np.ndarray | None = None
    ) -> "Grouping":
        """By the marks. A stated background gets a group to itself."""
        count, stated = len(prompts.segments), prompts.background
        apart = np.zeros((count, count), bool) if touching is None else touching.copy()
        if stated is not None:
            apart[stated - 1] = apart[:, stated - 1] = True
        marked = prompts.marks != 0
        return cls(np.argwhere(marked), prompts.marks[marked], spacing, apart)

    def _assign(self, touching: np.ndarray) -> np.ndarray:
        """Each label joins the group whose nearest member is furthest away."""
        from scipy.spatial.distance import cdist

        order = np.argsort(self._labels, kind="stable")
        ends = np.bincount(self._labels, minlength=len(touching) + 1).cumsum()
        samples = np.split(self._points[order] * self._spacing, ends)[1:-1]
        samples = [s[:: len(s) // _POINTS_PER_LABEL + 1] for s in samples]
        # A background with no marks is put anywhere, since it touches all.
        samples = [s if len(s) else np.zeros((1, len(self._spacing))) for s in samples]
        places, starts = np.vstack(samples), np.cumsum([0, *map(len, samples[:-1])])
        extents = np.array([np.linalg.norm(np.ptp(sample, axis=0)) for sample in samples])
        degrees = touching.sum(axis=1)
        alone = extents > _WIDESPREAD * np.linalg.norm(np.ptp(places, axis=0))
        alone |= degrees > len(samples) / 2

        gaps = np.full((MOST_GROUPS, len(samples)), np.inf)
        groups = np.zeros(len(samples), int)
        for rank, label in enumerate(np.lexsort((-extents, -degrees, ~alone))):
            groups[label] = chosen = gaps[:, label].argmax()
            if alone[label] and rank < _MOST_ALONE:  # Such as a background: it touches all.
                gaps[chosen] = -1
            distances = np.minimum.reduceat(cdist(samples[label], places).min(axis=0), starts)
            gaps[chosen] = np.minimum(gaps[chosen], distances * ~touching[label])
        return in_order_of_appearance(groups) + 1  # So that label 1 stays group 1.

    def ungroup(self, groups: np.ndarray) -> np.ndarray:
        """A component with one known label takes it; in others each pixel takes the nearest."""
        from scipy.spatial import KDTree

        labels = np.zeros(groups.shape, np.uint16)
        for name in range(1, int(self.groups.max()) + 1):
            members = self.groups[self._labels] == name
            points, known = self._points[members], self._labels[members].astype(np.uint16)
            mask = groups == name
            if len(sole := np.flatnonzero(self.groups == name)) == 1:
                labels[mask] = sole[0]
                continue
            components, lowest, highest = labels_by_component(mask, tuple(points.T), known)
            labels[mask] = np.where(lowest == highest, highest, 0)[components[mask]]
            open_ = np.nonzero(mask & (labels == 0))
            tree = KDTree(points * self._spacing)
            labels[open_] = known[tree.query(np.transpose(open_) * self._spacing)[1]]
        return labels

    def probabilities(self, grouped: Solution) -> np.ndarray:
        """A group's probability at a pixel goes to its label there, or to its nearest label."""
        maps = np.zeros((len(self.groups) - 1, *grouped.labels.shape), np.float32)
        own = self.ungroup(grouped.labels)
        for name, values in enumerate(grouped.probabilities(), start=1):
            nearest = self.ungroup(np.full(values.shape, name, np.uint8))
            owners = np.where(grouped.labels == name, own, nearest)
            np.put_along_axis(maps, owners[None].astype(np.intp) - 1, values[None], axis=0)
        return maps


def solve_in_groups(
    solve: Callable[[Prompts, SolveLog], Solution],
    prompts: Prompts,
    spacing: np.ndarray,
    log: SolveLog,
    touching: np.ndarray | None = None,
) -> Solution:
    """Call `solve` with at most `MOST_GROUPS` labels, however many the prompts have."""
    if len(prompts.segments) <= MOST_GROUPS:
        return solve(prompts, log)
    with log.stage("group"):
        grouping = Grouping.of(prompts, spacing, touching)
        grouped = solve(prompts.relabelled(grouping.groups), log)
        members = np.flatnonzero(grouping.groups == grouped.background)
        return replace(
            grouped,
            labels=grouping.ungroup(grouped.labels),
            background=int(members[0]) if len(members) == 1 else prompts.background,
            soft=partial(grouping.probabilities, grouped),
        )


def prepare_crowd(
    graph: CoarseGraph, prompts: Prompts, marked: MarkedPixels
) -> tuple[Prompts, np.ndarray]:
    """The prompts with their background spread, and which of their labels then touch."""
    prompts = with_background_spread(graph, prompts, marked)
    return prompts, _touching_labels(graph, MarkedPixels.of(prompts.marks), len(prompts.segments))


def _touching_labels(graph: CoarseGraph, marked: MarkedPixels, count: int) -> np.ndarray:
    """(k, k): which labels meet, if each cell goes to the marks that are geodesically nearest."""
    cells = graph.cells.searchsorted(graph.level.holding(marked.pixels, graph.levels[0]))
    seeds = np.zeros(len(graph.cells), np.intp)
    seeds[cells] = marked.labels - 1
    geodesics = Geodesics(graph, graph.color_contrast, np.zeros(len(seeds), bool))
    owners = seeds[geodesics.nearest(cells)]
    touching = np.zeros((count, count), bool)
    touching[owners[graph.edges.first], owners[graph.edges.second]] = True
    return touching | touching.T
