"""Volumes and nuclei to measure on. The marks are made by script from the truth."""

from pathlib import Path

import numpy as np
import tifffile
from scipy import ndimage

from benchmarks.cases import Case
from benchmarks.scenes import depth_within

Spacing = tuple[float, ...]


def touching_structures(
    shape: tuple[int, ...], spacing: Spacing, count: int, noise: float, seed: int
) -> Case:
    """Lumpy bodies that touch, with a stroke in each on a few slices. The last label is outside.

    Neighbouring brightnesses differ by 1, and `noise` is the noise's standard deviation.
    """
    random = np.random.default_rng(seed)
    axes = np.meshgrid(
        *(np.linspace(-1, 1, n, dtype="f4") for n in shape), indexing="ij", sparse=True
    )
    lumps = ndimage.zoom(
        random.normal(0, 0.06, (5, 7, 7)).astype("f4"), np.divide(shape, (5, 7, 7))
    )
    truth, nearest = np.full(shape, count + 1, np.uint8), np.ones(shape, np.float32)
    for label, angle in enumerate(random.uniform(0, 6) + np.arange(count) * 2 * np.pi / count, 1):
        centre = random.uniform(-0.15, 0.15), 0.36 * np.sin(angle), 0.36 * np.cos(angle)
        radii = random.uniform((0.6, 0.35, 0.35), (0.8, 0.5, 0.5))
        reach = sum(
            ((a - float(c)) / float(r)) ** 2 for a, c, r in zip(axes, centre, radii, strict=True)
        )
        reach = np.sqrt(reach) + lumps
        truth[reach < nearest] = label
        np.minimum(nearest, reach, out=nearest)
    brightness = np.array([0, *random.permutation(count) + 1, 0], np.float32)
    image = ndimage.gaussian_filter(brightness[truth], np.divide(min(spacing), spacing))
    image += 0.3 * axes[1] + noise * random.standard_normal(shape, np.float32)
    name = f"{'×'.join(map(str, shape))} at {spacing[0]:g}:1, {count} bodies, noise {noise:g}"
    return Case(name, image, _strokes(truth), truth)


def _strokes(truth: np.ndarray) -> np.ndarray:
    """On three slices, a line through the middle of each body and a frame round them all."""
    marks, outside = np.zeros_like(truth), truth.max()
    for depth in (np.array([0.3, 0.5, 0.7]) * len(truth)).astype(int):
        for label in range(1, outside):
            inner = ndimage.distance_transform_edt(truth[depth] == label)
            row = np.unravel_index(inner.argmax(), inner.shape)[0]
            marks[depth, row, inner[row] > inner.max() / 2] = label
        frame = np.zeros(truth.shape[1:], bool)
        frame[2:-2, 2:-2] = True
        marks[depth, frame & ~ndimage.binary_erosion(frame) & (truth[depth] == outside)] = outside
    return marks


def nuclei(folder: Path, name: str) -> Case:
    """A dot in the middle of each nucleus of `img{name}.tif`, and lines on the background."""
    image, mask = (tifffile.imread(folder / f"{kind}{name}.tif") for kind in ("img", "mask"))
    truth = np.unique(mask, return_inverse=True)[1].reshape(mask.shape).astype(np.uint16)
    outside = truth.max() + 1
    marks, lines = np.zeros_like(truth), np.zeros(truth.shape, bool)
    lines[..., truth.shape[-2] // 16 :: truth.shape[-2] // 8, :] = True
    if truth.ndim == 3:
        lines[np.arange(len(truth)) % 8 != 3] = False
    marks[lines & (ndimage.distance_transform_edt(truth == 0) > 2)] = outside
    for label in range(1, outside):
        marks.flat[depth_within(truth == label).argmax()] = label
    truth[truth == 0] = outside
    return Case(f"nuclei {name}, {outside - 1} dots", image, marks, truth)
