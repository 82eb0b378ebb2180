"""Appearance from pretrained patch features."""

from copy import copy

import numpy as np
from scipy import ndimage, sparse

from segment.evidence.dino import patch_features
from segment.evidence.source import Examples, Scale
from segment.graph.channels import contrast_space
from segment.graph.coarse_graph import CoarseGraph, relative
from segment.graph.grid import interpolate
from segment.graph.pyramid import Level

_RIDGE_WEIGHT, _RIDGE = 11.0, 0.012
_DENSITY_WEIGHT, _DENSITY_SHARPNESS = 0.45, 6.0
_UNSEEN = 0.03
_SHARPENING = 0.7
_COMPONENTS = 96
_NEIGHBOURS, _NEIGHBOUR_SHARPNESS = 10, 4.0
_ENOUGH_PIXELS = 150_000


class PatchEvidence:
    """Two models of the patches: a linear classifier, and a kernel density."""

    scale: Scale = "coarse"

    def __init__(self, graph: CoarseGraph, folder: str | None) -> None:
        size = graph.level.spacing * graph.level.shape
        patches = patch_features(_rgb(graph), size[1] / size[0], folder)
        self._graph, self._scores = graph, np.zeros((0, 0))
        rows, columns = map(_resampling, graph.level.shape, patches.shape[:2])
        self.spread = sparse.csr_array(sparse.kron(rows, columns, format="csr"))[graph.cells]
        """From patches to cells: (n, patches)."""
        features = patches.reshape(-1, patches.shape[-1])
        features = features - features.mean(axis=0)
        features /= np.linalg.norm(features, axis=1, keepdims=True) + 1e-12
        self.components = features @ np.linalg.eigh(features.T @ features)[1][:, -_COMPONENTS:]
        kernel = np.exp(_DENSITY_SHARPNESS * (features @ features.T - 1))
        self._kernel = kernel / kernel.mean(axis=0)
        self._grid = patches.shape[:2]

    def contrast(self) -> np.ndarray:
        """The squared change of the features across each edge, with mean 1."""
        edges = self._graph.edges
        across = self.spread[edges.first] - self.spread[edges.second]
        parts = np.array_split(self.components, 8, axis=1)  # To bound the memory.
        return relative(np.sum([((across @ part) ** 2).sum(axis=1) for part in parts], axis=0))

    def nearest_neighbours(self) -> sparse.csr_array:
        """Joins the cell in the middle of each patch to those of the patches most like it."""
        colors = contrast_space(self._graph.colors)
        similarity = self.components @ self.components.T
        count = min(_NEIGHBOURS, len(similarity) - 1)
        nearest = np.argpartition(-similarity, count, axis=1)[:, : count + 1]
        middles = self.spread.argmax(axis=0)
        present = self.spread.sum(axis=0) > 0  # Patches outside the region have no cell.
        ends = middles.repeat(count + 1), middles[nearest].ravel()
        # A patch on a boundary is like both sides, so the two cells must also agree in colour.
        unlike = relative(((colors[:, ends[0]] - colors[:, ends[1]]) ** 2).sum(axis=0))
        weights = (present[:, None] & present[nearest]).ravel() * np.exp(
            -_NEIGHBOUR_SHARPNESS * unlike
        )
        joins = sparse.csr_array((weights, ends), shape=(self.spread.shape[0],) * 2)
        return joins + joins.T

    def fit(self, examples: Examples) -> "PatchEvidence":
        on_patches = examples.weights @ self.spread
        on_patches /= on_patches.sum(axis=1, keepdims=True)
        design = np.hstack([self.components, np.ones((len(self.components), 1), np.float32)])
        normal = (design.T * on_patches.sum(axis=0)) @ design + _RIDGE * np.eye(design.shape[1])
        fitted = (design @ np.linalg.solve(normal, (on_patches @ design).T)).T
        density = np.log(on_patches @ self._kernel + _UNSEEN * examples.unseen)
        scores = (_RIDGE_WEIGHT * fitted + _DENSITY_WEIGHT * density).reshape(-1, *self._grid)
        # Attention smears each patch's features over its neighbours.
        scores += _SHARPENING * (scores - ndimage.gaussian_filter(scores, (0, 1, 1)))
        result = copy(self)
        result._scores = (self.spread @ scores.reshape(len(scores), -1).T.astype(np.float32)).T
        return result

    def predict(self, level: Level, cells: np.ndarray) -> np.ndarray:
        return self._scores.take(self._graph.cells.searchsorted(cells), axis=1)


def _resampling(cells: int, patches: int) -> sparse.csr_array:
    """Linear interpolation along one axis, as a (cells, patches) matrix."""
    identity = np.eye(patches, dtype=np.float32)
    return sparse.csr_array(interpolate(identity, (cells / patches,), (slice(0, cells),)))


def _rgb(graph: CoarseGraph) -> np.ndarray:
    """The smallest level that has enough pixels for the model, as RGB in 0..1."""
    large = [level for level in graph.levels if np.prod(level.shape) >= _ENOUGH_PIXELS]
    values = (large[-1] if large else graph.levels[0]).values
    if values.shape[-1] != 3:
        values = graph.channels.brightness(values)[..., None].repeat(3, axis=-1)
    low, high = np.quantile(values[::4, ::4], [0.001, 0.999])
    return ((values - low) / (high - low or 1)).clip(0, 1)
