"""Undo what an editor did to a photo's tones, so that only the strokes differ in its copy."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from segment.marks.strokes.painted import distance
from segment.marks.strokes.samples import ALIKE, Samples

Toning = Callable[[np.ndarray], np.ndarray]


def fit_toning(samples: Samples) -> Toning | None:
    """How the editor changed the photo's tones, if it did: by a profile, a window, or to grey."""
    before = np.percentile(distance(samples.marks, samples.photo), 75)
    if before <= 2 or not samples.is_varied():
        return None
    source = np.column_stack([samples.photo.T, np.ones(samples.photo.shape[1])])
    target = samples.marks.T.astype(float)
    unpainted = np.ones(len(source), bool)
    for _ in range(4):
        matrix = np.linalg.lstsq(source[unpainted], target[unpainted], rcond=1e-6)[0]
        misfit = np.abs(source @ matrix - target).max(axis=1)
        unpainted = misfit <= 3 * np.median(misfit) + 1
    mixed = (source @ matrix).clip(0, 255)
    curves = [_median_curve(mixed[:, channel], target[:, channel]) for channel in range(3)]

    def tone(rgb: np.ndarray) -> np.ndarray:
        image = Image.fromarray(rgb).convert("RGB", tuple(matrix.T.ravel()))
        return np.asarray(image.point(np.concatenate(curves).tolist()))

    toned = tone(samples.photo.T[None])[0].T
    after = np.percentile(distance(samples.marks, toned), 75)
    # A fit that flattens the photo has only found a plain ground.
    keeps_detail = toned.std(axis=1).max() > 0.25 * samples.photo.std(axis=1).min()
    return tone if keeps_detail and after < min(0.6 * before, ALIKE / 2) else None


def _median_curve(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """A table from source to target levels; the rarest levels keep their neighbours' offset."""
    size = max(1, len(source) // 48)
    groups = np.argsort(source)[: len(source) // size * size].reshape(-1, size)
    levels = source[groups[:, size // 2]]
    offsets = np.median((target - source)[groups], axis=1)
    table = np.arange(256) + np.interp(np.arange(256), levels, offsets)
    return table.round().clip(0, 255).astype(int)
