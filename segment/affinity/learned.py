"""Appearance from pretrained patch features."""

import numpy as np
from scipy import linalg, sparse

from segment.affinity.canvas import Canvas, Features, relative
from segment.affinity.dino import patch_features
from segment.affinity.grid import interpolate

RIDGE_WEIGHT, RIDGE = 6.8, 0.025
DENSITY_WEIGHT, DENSITY_SHARPNESS = 0.68, 4.3
DIFFUSION_WEIGHT, _NEIGHBOURS, _LEAK = 0.64, 10, 0.03
UNSEEN = 0.03
_COMPONENTS = 96
_ENOUGH_PIXELS = 150_000


def learned_features(canvas: Canvas, folder: str | None) -> Features:
    size = canvas.level.spacing * canvas.level.shape
    patches = patch_features(_rgb(canvas), size[1] / size[0], folder)
    cue = PatchCue(patches, canvas)
    across = cue.spread[canvas.edges.first] - cue.spread[canvas.edges.second]
    contrast = np.zeros(across.shape[0], np.float32)
    for columns in np.array_split(cue.components, 8, axis=1):  # In parts, to bound the memory.
        contrast += ((across @ columns) ** 2).sum(axis=1)
    return Features(cue, relative(contrast))


class PatchCue:
    """Three views of the patches: a linear classifier, a density, and diffusion between twins."""

    def __init__(self, patches: np.ndarray, canvas: Canvas) -> None:
        rows, columns = map(_resampling, canvas.level.shape, patches.shape[:2])
        self.spread = sparse.csr_array(sparse.kron(rows, columns, format="csr"))[canvas.cells]
        """From patches to cells: (n, patches)."""
        features = patches.reshape(-1, patches.shape[-1])
        features = features - features.mean(axis=0)
        features /= np.linalg.norm(features, axis=1, keepdims=True) + 1e-12
        self.components = features @ np.linalg.eigh(features.T @ features)[1][:, -_COMPONENTS:]
        similarity = features @ features.T
        kernel = np.exp(DENSITY_SHARPNESS * (similarity - 1))
        self._kernel = kernel / kernel.mean(axis=0)
        self._diffusion = _diffusion(similarity)

    def scores(self, weights: np.ndarray, unseen: np.ndarray) -> np.ndarray:
        on_patches = weights @ self.spread
        on_patches /= on_patches.sum(axis=1, keepdims=True)
        design = np.hstack([self.components, np.ones((len(self.components), 1), np.float32)])
        normal = (design.T * on_patches.sum(axis=0)) @ design + RIDGE * np.eye(design.shape[1])
        scores = (
            RIDGE_WEIGHT * (design @ np.linalg.solve(normal, (on_patches @ design).T)).T
            + DENSITY_WEIGHT * np.log(on_patches @ self._kernel + UNSEEN * unseen)
            + DIFFUSION_WEIGHT * np.log(np.maximum(on_patches @ self._diffusion, 0) + UNSEEN)
        )
        return (self.spread @ scores.T.astype(np.float32)).T


def _diffusion(similarity: np.ndarray) -> np.ndarray:
    """How much of each patch reaches each other one, on the graph of nearest neighbours."""
    nearest = np.argpartition(-similarity, _NEIGHBOURS, axis=1)[:, : _NEIGHBOURS + 1]
    weights = np.zeros_like(similarity)
    closeness = np.exp(5 * (np.take_along_axis(similarity, nearest, axis=1) - 1))
    np.put_along_axis(weights, nearest, closeness, axis=1)
    np.fill_diagonal(weights, 0)
    weights += weights.T
    reach = linalg.inv(np.diag((1 + _LEAK) * weights.sum(axis=1)) - weights)
    return reach / reach.mean(axis=0)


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
