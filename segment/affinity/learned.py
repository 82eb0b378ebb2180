"""Appearance from pretrained patch features."""

import numpy as np
from scipy import ndimage, sparse

from segment.affinity.canvas import Canvas, Features, relative
from segment.affinity.channels import contrast_space
from segment.affinity.dino import patch_features
from segment.affinity.grid import interpolate

_RIDGE_WEIGHT, _RIDGE = 11.0, 0.012
_DENSITY_WEIGHT, _DENSITY_SHARPNESS = 0.45, 6.0
_UNSEEN = 0.03
_SHARPENING = 0.7
_COMPONENTS = 96
_TWINS, _TWIN_SHARPNESS = 10, 4.0
_ENOUGH_PIXELS = 150_000


def learned_features(canvas: Canvas, folder: str | None) -> Features:
    size = canvas.level.spacing * canvas.level.shape
    patches = patch_features(_rgb(canvas), size[1] / size[0], folder)
    cue = PatchCue(patches, canvas)
    across = cue.spread[canvas.edges.first] - cue.spread[canvas.edges.second]
    contrast = np.zeros(across.shape[0], np.float32)
    for columns in np.array_split(cue.components, 8, axis=1):  # In parts, to bound the memory.
        contrast += ((across @ columns) ** 2).sum(axis=1)
    return Features(cue, relative(contrast), cue.twins(contrast_space(canvas.colors)))


class PatchCue:
    """Two views of the patches: a linear classifier, and a density."""

    def __init__(self, patches: np.ndarray, canvas: Canvas) -> None:
        rows, columns = map(_resampling, canvas.level.shape, patches.shape[:2])
        self.spread = sparse.csr_array(sparse.kron(rows, columns, format="csr"))[canvas.cells]
        """From patches to cells: (n, patches)."""
        features = patches.reshape(-1, patches.shape[-1])
        features = features - features.mean(axis=0)
        features /= np.linalg.norm(features, axis=1, keepdims=True) + 1e-12
        self.components = features @ np.linalg.eigh(features.T @ features)[1][:, -_COMPONENTS:]
        kernel = np.exp(_DENSITY_SHARPNESS * (features @ features.T - 1))
        self._kernel = kernel / kernel.mean(axis=0)
        self._grid = patches.shape[:2]

    def twins(self, colors: np.ndarray) -> sparse.csr_array:
        """Joins the cell in the middle of each patch to those of the patches most like it."""
        likeness = self.components @ self.components.T
        count = min(_TWINS, len(likeness) - 1)
        nearest = np.argpartition(-likeness, count, axis=1)[:, : count + 1]
        middles = self.spread.argmax(axis=0)
        present = self.spread.sum(axis=0) > 0  # Patches outside the region have no cell.
        ends = middles.repeat(count + 1), middles[nearest].ravel()
        # A patch on a boundary is like both sides, so the two cells must also agree in colour.
        unlike = relative(((colors[:, ends[0]] - colors[:, ends[1]]) ** 2).sum(axis=0))
        weights = (present[:, None] & present[nearest]).ravel() * np.exp(-_TWIN_SHARPNESS * unlike)
        graph = sparse.csr_array((weights, ends), shape=(self.spread.shape[0],) * 2)
        return graph + graph.T

    def scores(self, weights: np.ndarray, unseen: np.ndarray) -> np.ndarray:
        on_patches = weights @ self.spread
        on_patches /= on_patches.sum(axis=1, keepdims=True)
        design = np.hstack([self.components, np.ones((len(self.components), 1), np.float32)])
        normal = (design.T * on_patches.sum(axis=0)) @ design + _RIDGE * np.eye(design.shape[1])
        fitted = (design @ np.linalg.solve(normal, (on_patches @ design).T)).T
        density = np.log(on_patches @ self._kernel + _UNSEEN * unseen)
        scores = (_RIDGE_WEIGHT * fitted + _DENSITY_WEIGHT * density).reshape(-1, *self._grid)
        # Attention smears each patch's features over its neighbours.
        scores += _SHARPENING * (scores - ndimage.gaussian_filter(scores, (0, 1, 1)))
        return (self.spread @ scores.reshape(len(scores), -1).T.astype(np.float32)).T


def _resampling(cells: int, patches: int) -> sparse.csr_array:
    """Linear interpolation along one axis, as a (cells, patches) matrix."""
    identity = np.eye(patches, dtype=np.float32)
    return sparse.csr_array(interpolate(identity, (cells / patches,), (slice(0, cells),)))


def _rgb(canvas: Canvas) -> np.ndarray:
    """The smallest level that has enough pixels for the model, as RGB in 0..1."""
    large = [level for level in canvas.levels if np.prod(level.shape) >= _ENOUGH_PIXELS]
    values = (large[-1] if large else canvas.levels[0]).values
    if values.shape[-1] != 3:
        values = canvas.channels.brightness(values)[..., None].repeat(3, axis=-1)
    low, high = np.quantile(values[::4, ::4], [0.001, 0.999])
    return ((values - low) / (high - low or 1)).clip(0, 1)
