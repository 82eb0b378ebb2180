"""The terms whose weighted sum is each cell's score for each segment, and each edge's barrier."""

from functools import cached_property

import numpy as np
from scipy import ndimage

from segment.evidence.color import coarse_sources
from segment.evidence.source import Examples
from segment.graph.coarse_graph import CoarseGraph
from segment.graph.geodesics import Geodesics
from segment.graph.smoothing import EdgeSmoother
from segment.multiscale.roles import find_roles
from segment.multiscale.seeds import Seeds
from segment.parameters.color import COLOR
from segment.prompts import Prompts

Named = dict[str, np.ndarray]


class Terms:
    """A cell's terms broadcast to (k, n). All but the first round's build on a posterior."""

    def __init__(self, graph: CoarseGraph, seeds: Seeds, prompts: Prompts) -> None:
        self.graph, self.marks = graph, seeds.marks
        self.contrast = contrast = graph.outline_contrast(seeds.colors)
        self._geodesics = Geodesics(graph, contrast, seeds.marks > 0)
        self.roles = roles = find_roles(graph, seeds.marks, prompts, self._geodesics)
        self._sources = coarse_sources(graph, seeds.colors, COLOR)
        self._grey = len(seeds.colors) == 1
        self._names = np.arange(1, len(roles.parts) + 1)[:, None]

        reach = np.float32(graph.cells_across**2) * graph.conductance
        self.near = EdgeSmoother(graph, reach / 100 * (np.exp(-3 * contrast) + 1e-3))
        self._far = EdgeSmoother(graph, reach / 4 * np.exp(-3 * np.sqrt(contrast)))
        # People mark little of the background, so the border lends it colours.
        lent = np.float32(COLOR.border) * roles.is_background * _shares(graph.border)
        trust = np.where(seeds.marks > 0, np.float32(COLOR.marked), np.float32(1))
        self._known = _shares(roles.sources * trust) + lent
        distances = np.log(self._straight_distances() + np.float32(0.02))
        self.priors: Named = {
            "constant": np.ones((1, 1), np.float32),
            "traced": 2 * self._lengths() - 1,
            "surrounded": np.full((1, 1), 4 * roles.surrounds, np.float32),
            "nearness": -np.log(roles.distances + np.float32(0.002)),
            "distance": -distances,
            "margin": np.log(1.02 - np.abs(graph.places).max(axis=0)),
            "off_centre": 2 * roles.off_centre,
        }

    def of_cells(self, posterior: np.ndarray | None) -> Named:
        if posterior is None:
            return self.priors | self._marked_appearance
        guess = np.argmax([self.graph.blur(row) for row in posterior], axis=0) + 1
        guess = np.where(self.marks > 0, self.marks, guess)
        strays = (guess == self._names) & self.unseeded(guess)
        won = (guess == self._names) & ~strays
        areas = won.mean(axis=1, keepdims=True, dtype=np.float32)
        gaps = np.zeros_like(posterior)
        for row in np.flatnonzero(~self.roles.is_background):
            gaps[row] = self._geodesics.through((1 - posterior[row]) ** 2, self.roles.sources[row])
        return (
            self.priors
            | self._refitted_appearance(won)
            | {
                "neighbourhood": np.log(self._far(posterior).clip(0.01)),
                "connection": -np.log(gaps + np.float32(0.1)),
                "unseeded": strays * np.float32(3),
                # The more segments there are, the more of them are small for good reason.
                "area": 2 / len(areas) * np.log(areas + np.float32(0.02)),
            }
        )

    def of_edges(self, cells: Named) -> Named:
        """From the last round's terms. Each is (edges,)."""

        def change(probabilities: np.ndarray) -> np.ndarray:
            return 1.5 * np.abs(self.graph.edges.differences(probabilities)).sum(axis=0)

        return {
            "constant": np.ones_like(self.contrast),
            "contrast": np.minimum(self.contrast, 4),
            "root_contrast": np.sqrt(self.contrast),
            "log_contrast": np.log(self.contrast + np.float32(0.02)),
            "texture": np.sqrt(self.graph.texture_contrast),
            "appearance": change(normalized(2 * cells["appearance"])),
        }

    def unseeded(self, labels: np.ndarray) -> np.ndarray:
        """The cells of connected components that hold no mark, but for the background's."""
        cells = np.zeros(len(labels), bool)
        for row in np.flatnonzero(~self.roles.is_background):
            components, count = ndimage.label(self.graph.as_grid(labels == row + 1))
            components = self.graph.from_grid(components)
            seeded = np.zeros(count + 1, bool)
            seeded[0] = seeded[components[self.roles.sources[row]]] = True
            cells |= ~seeded[components]
        return cells

    def _straight_distances(self) -> np.ndarray:
        """From each segment's marks, as a share of the picture's width."""
        graph = self.graph
        sizes = graph.level.spacing / graph.level.spacing.min() / graph.cells_across
        grids = [
            ndimage.distance_transform_edt(~g, sizes) for g in graph.as_grid(self.roles.sources)
        ]
        return graph.from_grid(np.array(grids, np.float32))

    def _lengths(self) -> np.ndarray:
        """(k, 1), from 0 for a dot to 1 for marks so long that they trace their whole segment."""
        rims = self.graph.edges.differences(self.roles.sources.view(np.int8)) != 0
        shares = rims.sum(axis=1, keepdims=True, dtype=np.float32) / self.graph.cells_across
        return np.minimum(shares / 8, 2)

    @cached_property
    def _marked_appearance(self) -> Named:
        return self._appearance(self._known)

    def _refitted_appearance(self, won: np.ndarray) -> Named:
        if not self.roles.background:  # Equal regions would only learn their errors.
            return self._marked_appearance
        return self._appearance(self._known + np.float32(COLOR.refit) * _shares(won))

    def _appearance(self, weights: np.ndarray) -> Named:
        graph = self.graph
        # In grey, a shade that no stroke has met is as often a halo or a shadow as the object.
        unseen = np.where(self.roles.is_background & (not self._grey), COLOR.unseen, 1)
        examples = Examples(graph.level, graph.cells, weights, unseen.astype(np.float32))
        scores = np.mean(
            [source.fit(examples).predict(graph.level, graph.cells) for source in self._sources], 0
        )
        return {
            "appearance": scores,
            "smooth_appearance": 4 * self.near(normalized(2 * scores)),
        }


def normalized(scores: np.ndarray) -> np.ndarray:
    """The softmax of each column, above 0. The floor keeps out denormal numbers, which are slow."""
    odds = np.exp(np.maximum(scores - scores.max(axis=0), -30))
    return odds / odds.sum(axis=0)


def rival(scores: np.ndarray, row: int) -> np.ndarray:
    """The best of the other rows."""
    return np.delete(scores, row, axis=0).max(axis=0)


def lead(scores: np.ndarray, row: int) -> np.ndarray:
    return scores[row] - rival(scores, row)


def _shares(members: np.ndarray) -> np.ndarray:
    """Weights that sum to 1 over each row's cells."""
    return members / np.maximum(members.sum(axis=-1, keepdims=True, dtype=np.float32), 1)
