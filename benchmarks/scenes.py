"""Generated pictures, so that the fit meets drawings and noise as well, and random strokes."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from benchmarks.cases import Case


def generated(seed: int, shape: tuple[int, ...] = ()) -> Case:
    """Shapes on a ground, or a map of regions, with a dot or a stroke in each. The ground is 2."""
    random = np.random.default_rng(seed)
    shape = shape or tuple(random.integers(180, 330, 2))
    count = int(random.choice([2, 2, 2, 3, 4, 8]))
    truth = _regions(shape, count, random) if seed % 5 == 0 else _shapes(shape, count, random)
    truth = np.unique(truth, return_inverse=True)[1].reshape(shape).astype(np.uint8) + 1
    marks = np.zeros_like(truth)
    for label in range(1, truth.max() + 1):
        marks[random_stroke(truth == label, random, random.choice([0, 0.3, 1]))] = label
    return Case(f"generated {seed}", _painted(truth, random), marks, truth)


def scribbled(case: Case, random: np.random.Generator) -> Case:
    """With a few random strokes in each segment, in place of its own."""
    marks = np.zeros_like(case.marks)
    for label in range(1, case.marks.max() + 1):
        for _ in range(random.integers(1, 4) + (label == 2)):
            marks[random_stroke(case.truth == label, random, random.uniform(0.5, 1))] = label
    return replace(case, marks=marks)


def random_stroke(region: np.ndarray, random: np.random.Generator, reach: float) -> np.ndarray:
    """A line between two places well inside a region, drawn for the share `reach` of the way."""
    depth = ndimage.distance_transform_cdt(np.pad(region, 1))[(slice(1, -1),) * region.ndim]
    inner = depth > random.uniform(0.1, 0.5) * depth.max()
    start, stop = random.choice(np.argwhere(inner), 2)
    line = start + np.linspace(0, reach, 1000)[:, None] * (stop - start)
    stroke = np.zeros_like(region)
    stroke[tuple(line.round().astype(int).T)] = True
    return ndimage.binary_dilation(stroke & inner) & region


def depth_within(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the mask's edge, or from the picture's."""
    return ndimage.distance_transform_edt(np.pad(mask, 1))[(slice(1, -1),) * mask.ndim]


def smooth_noise(shape: tuple[int, ...], knots: int, random: np.random.Generator) -> np.ndarray:
    coarse = random.standard_normal((knots,) * len(shape))
    return ndimage.zoom(coarse, np.divide(shape, knots), order=2)


def _distances(shape: tuple[int, ...], random: np.random.Generator, stretch: float) -> np.ndarray:
    """From a random centre, in units of the picture's side, along stretched and turned axes."""
    offsets = np.indices(shape).T / shape - random.uniform(0.1, 0.9, len(shape))
    axes = np.linalg.qr(random.standard_normal((len(shape),) * 2))[0]
    return np.linalg.norm(offsets @ axes * np.exp(random.normal(0, stretch, len(shape))), axis=-1).T


def _regions(shape: tuple[int, ...], count: int, random: np.random.Generator) -> np.ndarray:
    return np.argmin([_distances(shape, random, 0.2) for _ in range(count)], axis=0)


def _shapes(shape: tuple[int, ...], count: int, random: np.random.Generator) -> np.ndarray:
    truth = np.full(shape, 2)
    for label in (*range(3, count + 1), 1):
        lumps = random.choice([0, 0.04, 0.1]) * smooth_noise(shape, 7, random)
        reach = _distances(shape, random, random.choice([0.1, 0.5, 1.2])) + lumps
        outer = np.quantile(reach, random.uniform(0.1, 0.9) ** 2 / count)
        inner = np.quantile(reach[reach < outer], 0.25) if random.random() < 0.25 else -np.inf
        solid = (reach < outer) & (reach > inner)
        for _ in range(random.choice([0, 0, 12])):  # Small holes, where they fall on the shape.
            solid &= _distances(shape, random, 0.3) > random.uniform(0.01, 0.04)
        parts = ndimage.label(solid)[0]
        truth[parts == np.bincount(parts[parts > 0]).argmax()] = label
    return truth


def _painted(truth: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Flat or shaded, clean or noisy, and at times with objects of one colour or a lookalike."""
    channels, count = random.choice([1, 3]), int(truth.max())
    colors = np.transpose([random.permutation(count + 1) / count for _ in range(channels)])
    colors += random.uniform(0, 0.4 / count, colors.shape)
    if count > 2 and random.random() < 0.4:
        colors[3:] = colors[1]
    looks = truth.copy()
    if random.random() < 0.3:
        reach = _distances(truth.shape, random, 0.2)
        apart = ndimage.distance_transform_cdt(truth == 2) > 0.08 * min(truth.shape)
        looks[(reach < 0.1) & apart] = 1
    image = ndimage.gaussian_filter(colors[looks], random.choice([0, 0.7]), axes=range(truth.ndim))
    image += random.choice([0, 0, 0.1]) / count * smooth_noise(truth.shape, 4, random)[..., None]
    return image + random.normal(0, random.choice([0, 0.03, 0.1, 0.3, 0.7]) / count, image.shape)
